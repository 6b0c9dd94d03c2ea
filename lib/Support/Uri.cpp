// Takes URIs apart, and keeps their secrets out of messages.

#include "Support/Uri.h"

#include "Support/Fail.h"
#include "Support/Names.h"
#include "llvm/ADT/StringExtras.h"

using namespace segfold;

using llvm::StringRef;

/// A query starts with `?name=`. Any other question mark is a wildcard.
static size_t findQuery(StringRef text) {
  for (size_t at = text.find('?'); at != StringRef::npos;
       at = text.find('?', at + 1)) {
    StringRef name = text.drop_front(at + 1).take_while(
        [](char c) { return llvm::isAlpha(c) || c == '_'; });
    if (!name.empty() && text.drop_front(at + 1 + name.size()).starts_with("="))
      return at;
  }
  return text.size();
}

/// Returns the place of the `@` before the host, if there is one.
static size_t findEndOfUser(StringRef text, bool mayHavePort) {
  StringRef authority = text.split('/').first;
  if (authority.contains('@'))
    return authority.rfind('@');
  // Many of AWS's secret keys hold a slash.
  size_t at = text.find('@');
  if (at == StringRef::npos || !authority.contains(':') ||
      (mayHavePort && llvm::all_of(authority.split(':').second, llvm::isDigit)))
    return StringRef::npos;
  return text.rfind('@', text.find('/', at));
}

std::optional<Uri> Uri::parse(StringRef text) {
  Uri uri{.scheme = text.take_while(llvm::isAlnum)};
  text = text.drop_front(uri.scheme.size());
  // Python's pathlib makes one slash of two.
  bool isBucket = isAmong(uri.scheme, "s3 gs gcs abfs abfss");
  if (uri.scheme.empty() ||
      !(text.consume_front("://") || (isBucket && text.consume_front(":/"))))
    return std::nullopt;
  size_t query = findQuery(text);
  uri.query = text.substr(query + 1);
  text = text.take_front(query);
  if (size_t at = findEndOfUser(text, !uri.scheme.equals_insensitive("s3"));
      at != StringRef::npos) {
    std::tie(uri.user, uri.password) = text.take_front(at).split(':');
    text = text.drop_front(at + 1);
  }
  uri.host = text.split('/').first;
  uri.path = text.drop_front(uri.host.size());
  return uri;
}

static bool namesSecret(StringRef parameter) {
  constexpr std::array kWords = {"sig", "secret", "token", "password"};
  return llvm::any_of(kWords, [&](StringRef word) {
    return parameter.contains_insensitive(word);
  });
}

std::string segfold::hideSecrets(StringRef text) {
  std::string hidden = text.str();
  auto hide = [&](StringRef secret) {
    if (!secret.empty())
      hidden.replace(secret.data() - text.data(), secret.size(), secret.size(),
                     '*');
  };
  for (size_t at = text.find(":/"); at != StringRef::npos;) {
    size_t start = at;
    while (start && llvm::isAlnum(text[start - 1]))
      --start;
    size_t next = text.find(":/", at + 1);
    StringRef rest = text.slice(start, next);
    at = next;
    std::optional<Uri> uri =
        Uri::parse(rest.take_front(rest.find_first_of("'\"\n")));
    if (!uri)
      continue;
    hide(uri->password);
    for (StringRef item : llvm::split(uri->query, '&'))
      if (auto [name, value] = item.split('='); namesSecret(name))
        hide(value);
  }
  return hidden;
}

void segfold::requirePlainPath(StringRef path, StringRef what) {
  if (Uri::parse(path))
    fail(ErrorCode::Unsupported,
         "{0} stay on file systems, so expected a path, got the URI '{1}'",
         what, path);
}
