// Declares the passes, in the order in which the pipeline runs them.

include "mlir/Pass/PassBase.td"

class Fold_Pass<string name> : Pass<name, "::mlir::ModuleOp"> {
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
  ];
}

defvar Fold_TargetOptions = [
  Option<"target", "target", "std::string", "\"256\"",
         "The width of the CPU's vectors, and its features, as in 512+masks+compress+gather+throttles">,
  Option<"vectorBits", "vector-bits", "unsigned", "0",
         "In place of target: that of the x86-64 level with this width">
];

def Normalize : Fold_Pass<"fold-normalize"> {
  let summary = "Brings table plans that mean the same into one form";
  let description = [{
    No op is then there twice or unused, each function is a `fold.call`, each
    key is a plain `fold.key`, and a grouping with keys counts its rows. A
    state's identity is a digest of this form.
  }];
}

def StagePlans : Fold_Pass<"fold-stage"> {
  let summary = "Divides a table plan between the runtime and compiled stages";
  let description = [{
    It normalizes the plan first. The plan keeps what the runtime does: columns,
    links, gathers, functions of labels, keys and means. All the rest moves into
    a `fold.stage`: in each subplan a scan that folds the rows, a stage that
    computes the outputs, and one for each column that the runtime needs
    computed. Each place where a value can overflow gets a `fold.check`. Most
    constants become a `fold.literal`, so plans that differ only in their values
    have the same stages.
  }];
}

def Bind : Fold_Pass<"fold-bind"> {
  let summary = "Turns stages into raw plans, and a table plan into an entry";
  let description = [{
    It stages a plan that is not yet staged. Each stage becomes a raw plan, whose
    arguments are the entries of its frame. Decimals and times become integers, as narrow as their range allows,
    with a mark where they can overflow. A plan with a `shape` gives only that
    stage. One without gives its entry, and each stage for plain columns that
    may hold nulls.
  }];
  let options = [
    Option<"entryOnly", "entry-only", "bool", "false",
           "Leave out the stages of a plan that has no shape">
  ];
}

def ExpandNulls : Fold_Pass<"fold-expand-nulls"> {
  let summary = "Turns nulls and overflow marks into plain masks";
  let description = [{
    Each column gets a mask of its valid rows and one of its overflowed rows,
    with SQL's three-valued logic. Terminals then filter on validity. A column
    that cannot be null gets no mask. After this pass logic is two-valued.
  }];
}

def FuseScans : Fold_Pass<"fold-fuse-scans"> {
  let summary = "Gathers a plan's terminals into shared traversals";
  let description = [{
    Each output becomes a `fold.sink`. Folds become `fold.update` and writers
    `fold.write`, inside one `fold.scan`. A merge becomes several updates of one
    sink, and a `fold.combine` for each state that the host passed.
  }];
  let options = [
    Option<"maxTerminals", "max-terminals", "unsigned", "24",
           "Terminals in a scan; keeps compile time linear in the plan">
  ];
}

def FlattenAddresses : Fold_Pass<"fold-flatten-addresses"> {
  let summary = "Turns addresses into lanes of group numbers";
  let description = [{
    The lane is computed row by row and never stored. A dropped row gets a
    number that lies outside every sink.
  }];
}

def Outline : Fold_Pass<"fold-outline"> {
  let summary = "Splits a raw plan into seed, accumulate and merge functions";
  let description = [{
    `@plan.accumulate` folds any partial extent, and takes its arguments in a
    frame. `@plan.seed.N` and `@plan.merge.N` serve output `N`, and each later
    output of the same type.
  }];
}

def ClipEdges : Fold_Pass<"fold-clip-edges"> {
  let summary = "Turns each scan into a loop over tiles of whole words";
  let description = [{
    A word that the extent cuts is loaded whole and clipped by a mask. If a lane
    ends inside that word, its last values are first copied to the stack. A lane
    with a stride is not, since each of its loads is checked.
  }];
  let options = [
    Option<"tileRows", "tile-rows", "unsigned", "32768",
           "Rows in a tile: a multiple of 64, up to 32768">
  ];
}

def ChooseStrategy : Fold_Pass<"fold-choose-strategy"> {
  let summary = "Chooses how each sink is updated, from K and the target";
  let description = [{
    Every strategy lists the selected rows where they are few, and updates the
    sink from that list. They differ where many rows are selected:

    - `registers` keeps a vector of partial results for each group;
    - `table` keeps them in a small table on the stack, packed into fewer words
      than the sink's slots take;
    - `dense` updates the sink word by word, and prefetches;
    - `sparse` still uses the list, which overlaps the most cache misses.
  }];
  let options = Fold_TargetOptions # [
    Option<"strategy", "strategy", "std::string", "",
           "Use this strategy for each sink that it can serve">,
    Option<"remarks", "remarks", "bool", "false",
           "Say which strategy each sink gets, and why">
  ];
}

def ConvertFoldToVector : Fold_Pass<"convert-fold-to-vector"> {
  let summary = "Lowers tiles, seeds and merges to vector loops";
  let description = [{
    The result is in the `vector`, `scf` and `arith` dialects, with the LLVM
    dialect's pointers. If the target can compress a vector, the `table` and
    `dense` strategies first do that to the selected rows of each strip.
  }];
  let options = Fold_TargetOptions;
}

def ConvertFoldToRuntime : Fold_Pass<"convert-fold-to-runtime"> {
  let summary = "Lowers a table plan's entry to calls of the runtime";
  let description = [{
    The entry returns the status of the first `segfold_rt_*` call that fails.
  }];
}

def ConvertKernelsToLLVM : Fold_Pass<"convert-kernels-to-llvm"> {
  let summary = "Lowers the loops to the LLVM dialect";
  let description = [{
    This applies MLIR's own conversions, in one step.
  }];
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::mlir::LLVM::LLVMDialect"
  ];
}
