#include "runtime/jit/orc.h"

#include <catenc/error.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Orc.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <math.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/system/futex.h"

namespace catenc::runtime {
namespace {

template <auto Dispose>
struct Disposer {
  template <class T>
  void operator()(T* handle) const {
    Dispose(handle);
  }
};
template <class Ref, auto Dispose>
using Owned = std::unique_ptr<std::remove_pointer_t<Ref>, Disposer<Dispose>>;

void dispose_jit(LLVMOrcLLJITRef jit) { LLVMConsumeError(LLVMOrcDisposeLLJIT(jit)); }

[[noreturn]] void fail(const char* what, char* message) {
  const Owned<char*, LLVMDisposeMessage> owned(message);
  throw Error(std::string("LLVM could not ") + what + ": " + message);
}

void check(LLVMErrorRef error) {
  if (error == nullptr) return;
  const Owned<char*, LLVMDisposeErrorMessage> message(LLVMGetErrorMessage(error));
  throw Error(std::string("LLVM could not link a kernel: ") + message.get());
}

void register_target(const std::string& triple) {
  static Lock lock;
  const std::lock_guard guard(lock);
  static bool configured = false;
  if (!std::exchange(configured, true)) {
    // Our instructions come in the order we want. The schedulers would undo it, running the
    // independent chains of a cipher one after another to save registers. Strength reduction
    // takes time, and finds nothing in our loops; so does domain reassignment, whose time is
    // quadratic. Shrink wrapping moves the prologue past the first branch, where LLVM 19's stack
    // probe on x86 overwrites a live r11. Merging neighbouring stores joins the narrow pieces that
    // they store, and LLVM 19 can then loop for ever over a constant that it needs at two widths.
    const std::array options{"catenc",
                             "-enable-misched=false",
                             "-enable-post-misched=false",
                             "-post-RA-scheduler=false",
                             "-disable-lsr",
                             "-disable-x86-domain-reassignment",
                             "-enable-shrink-wrap=false",
                             "-combiner-store-merging=false"};
    LLVMParseCommandLineOptions(static_cast<int>(options.size()), options.data(), nullptr);
  }
  if (triple.starts_with("x86")) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
  } else if (triple.starts_with("nvptx")) {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  } else {
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
  }
}

Owned<LLVMTargetMachineRef, LLVMDisposeTargetMachine> make_machine(const Processor& processor) {
  register_target(processor.triple);
  LLVMTargetRef target = nullptr;
  char* message = nullptr;
  if (LLVMGetTargetFromTriple(processor.triple.c_str(), &target, &message) != 0)
    fail("find its target", message);
  return Owned<LLVMTargetMachineRef, LLVMDisposeTargetMachine>(LLVMCreateTargetMachine(
      target, processor.triple.c_str(), processor.name.c_str(), processor.features.c_str(),
      LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelSmall));
}

// What the code generator says while it works. Its C API tells the size of a function's frame only
// in a warning, which "warn-stack-size" asks for.
struct Diagnostics {
  std::size_t stack_bytes = 0;
  std::string errors;

  static void note(LLVMDiagnosticInfoRef info, void* self) {
    auto& diagnostics = *static_cast<Diagnostics*>(self);
    const Owned<char*, LLVMDisposeMessage> text(LLVMGetDiagInfoDescription(info));
    if (LLVMGetDiagInfoSeverity(info) == LLVMDSError) diagnostics.errors += text.get();
    constexpr std::string_view kBeforeSize = "stack frame size (";
    if (const char* found = std::strstr(text.get(), kBeforeSize.data())) {
      diagnostics.stack_bytes = std::max<std::size_t>(
          diagnostics.stack_bytes, std::strtoull(found + kBeforeSize.size(), nullptr, 10));
    }
  }
};

// All that a kernel may call: copies, and exactly rounded operations that old processors lack.
void define_library_calls(LLVMOrcLLJITRef jit) {
  std::vector<LLVMOrcCSymbolMapPair> symbols;
  const auto add = [&](const char* name, auto* function) {
    const LLVMJITSymbolFlags flags{
        LLVMJITSymbolGenericFlagsExported | LLVMJITSymbolGenericFlagsCallable, 0};
    symbols.push_back({LLVMOrcLLJITMangleAndIntern(jit, name),
                       {reinterpret_cast<std::uintptr_t>(function), flags}});
  };
  add("memcpy", &memcpy);
  add("fmaf", &fmaf);
  add("floorf", &floorf);
  add("ceilf", &ceilf);
  add("nearbyintf", &nearbyintf);
  add("fma", static_cast<double (*)(double, double, double)>(&::fma));
  add("floor", static_cast<double (*)(double)>(&::floor));
  add("ceil", static_cast<double (*)(double)>(&::ceil));
  add("nearbyint", static_cast<double (*)(double)>(&::nearbyint));
  check(LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(jit),
                              LLVMOrcAbsoluteSymbols(symbols.data(), symbols.size())));
}

}  // namespace

std::string llvm_version() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned patch = 0;
  LLVMGetVersion(&major, &minor, &patch);
  return std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(patch);
}

GeneratedCode generate_code(const std::string& ir, const Processor& processor, CodeFormat format) {
  const auto machine = make_machine(processor);
  Diagnostics diagnostics;
  const Owned<LLVMContextRef, LLVMContextDispose> context(LLVMContextCreate());
  LLVMModuleRef parsed = nullptr;
  char* message = nullptr;
  // The parser takes the buffer.
  LLVMMemoryBufferRef text =
      LLVMCreateMemoryBufferWithMemoryRange(ir.c_str(), ir.size(), "kernels", 1);
  if (LLVMParseIRInContext(context.get(), text, &parsed, &message) != 0)
    fail("read a kernel", message);
  const Owned<LLVMModuleRef, LLVMDisposeModule> module(parsed);
  LLVMSetTarget(parsed, processor.triple.c_str());
  LLVMContextSetDiagnosticHandler(context.get(), Diagnostics::note, &diagnostics);
  for (LLVMValueRef function = LLVMGetFirstFunction(parsed); function != nullptr;
       function = LLVMGetNextFunction(function)) {
    if (LLVMIsDeclaration(function) == 0)
      LLVMAddTargetDependentFunctionAttr(function, "warn-stack-size", "0");
  }

  LLVMMemoryBufferRef emitted = nullptr;
  const auto type = format == CodeFormat::Object ? LLVMObjectFile : LLVMAssemblyFile;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine.get(), parsed, type, &message, &emitted) != 0) {
    fail("compile a kernel", message);
  }
  const Owned<LLVMMemoryBufferRef, LLVMDisposeMemoryBuffer> code(emitted);
  if (!diagnostics.errors.empty())
    throw Error("LLVM could not compile a kernel: " + diagnostics.errors);
  return {{LLVMGetBufferStart(emitted), LLVMGetBufferSize(emitted)}, diagnostics.stack_bytes};
}

// A JIT of its own, so that no lock is shared with other programs or inherited across a fork.
struct LinkedCode::Jit {
  std::shared_ptr<std::remove_pointer_t<LLVMOrcLLJITRef>> handle;
};

LinkedCode::LinkedCode(const std::string& object) : jit_(std::make_unique<Jit>()) {
  LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
  LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(
      builder, LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(
                   make_machine(find_processor("")).release()));
  LLVMOrcLLJITRef jit = nullptr;
  check(LLVMOrcCreateLLJIT(&jit, builder));
  jit_->handle.reset(jit, dispose_jit);
  define_library_calls(jit);
  check(LLVMOrcLLJITAddObjectFile(
      jit, LLVMOrcLLJITGetMainJITDylib(jit),
      LLVMCreateMemoryBufferWithMemoryRangeCopy(object.data(), object.size(), "kernels")));
}

LinkedCode::~LinkedCode() = default;

void* LinkedCode::find(const std::string& function) const {
  LLVMOrcExecutorAddress address = 0;
  check(LLVMOrcLLJITLookup(jit_->handle.get(), &address, function.c_str()));
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace catenc::runtime
