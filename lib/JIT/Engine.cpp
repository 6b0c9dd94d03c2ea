// The facade of the compiler of raw plans.

#include "segfold/Engine.h"

#include "JIT/RawCompiler.h"

using namespace segfold;

struct Engine::Impl : RawCompiler {
  using RawCompiler::RawCompiler;
};

Engine::Engine(const EngineOptions &options)
    : impl(std::make_shared<Impl>(options)) {}

Kernel Engine::compile(std::string_view plan) const {
  return impl->compile({plan});
}

std::string Engine::emit(std::string_view plan, EmitStage stage) const {
  return impl->emit({plan}, stage);
}
