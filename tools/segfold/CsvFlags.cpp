// The options that say how to read CSV files.

#include "Commands.h"

using namespace segfold;

void cli::addCsvFlags(CLI::App &command, CsvOptions &options) {
  auto addTypes = [&](const std::vector<std::string> &types) {
    for (const std::string &type : types) {
      size_t equals = type.rfind('=');
      if (equals == std::string::npos)
        throw CLI::ValidationError("--type",
                                   "expected COL=TYPE, got '" + type + "'");
      options.types[type.substr(0, equals)] = type.substr(equals + 1);
    }
  };
  auto readCharacter = [](const char *flag, const std::string &text) {
    if (text.size() != 1)
      throw CLI::ValidationError(flag,
                                 "expected one character, got '" + text + "'");
    return text[0];
  };
  auto setDelimiter = [=, &options](const std::string &text) {
    options.delimiter = text == "\\t" || text == "tab"
                            ? '\t'
                            : readCharacter("--delimiter", text);
  };
  auto setEscape = [=, &options](const std::string &text) {
    options.escape = readCharacter("--escape", text);
  };
  CLI::App &csv = *command.add_option_group("CSV");
  csv.add_option_function<std::vector<std::string>>(
         "--type", addTypes,
         "A column's type, such as text, int64 or decimal(9,2)")
      ->type_name("COL=TYPE")
      ->allow_extra_args(false);
  csv.add_option_function<std::string>("--delimiter", setDelimiter,
                                       "The separator; \\t is a tab")
      ->type_name("C");
  csv.add_option_function<std::string>("--escape", setEscape,
                                       "The character that escapes a quote")
      ->type_name("C");
  csv.add_flag_callback(
      "--no-header", [&] { options.header = false; },
      "The first row is data, and the columns are column0, column1 and so on");
  csv.add_flag_callback(
         "--header", [&] { options.header = true; },
         "The first row names the columns, though it looks like data")
      ->excludes("--no-header");
  csv.add_flag("--decimal-comma", options.decimalComma,
               "Numbers are written as in 1,5");
  csv.add_flag("--thousands", options.thousands,
               "Digits are grouped as in 1,234");
  csv.add_option("--date-order", options.dateOrder,
                 "Whether 01/02/2024 starts with the day or the month")
      ->check(CLI::IsMember({"dmy", "mdy"}));
  csv.add_option("--total-row", options.totalRow,
                 "What to do with a last row that starts with Total")
      ->check(CLI::IsMember({"skip", "keep"}));
  csv.add_option("--encoding", options.encoding,
                 "Such as latin1 or utf-16; by default UTF-8")
      ->type_name("NAME");
}
