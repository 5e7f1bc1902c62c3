// The processor that kernels are compiled for.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "codegen/target.h"

namespace catenc::runtime {

struct Processor {
  std::string triple;
  std::string name;
  std::string features;  // as LLVM takes them: "+avx2,-avx512f"
  codegen::Target target;
  std::string missing;  // an instruction set of its that this machine lacks, if any
};

// By LLVM's name for it; the host if the name is empty or "native". Throws if it is unknown.
Processor find_processor(const std::string& name);

// A host, from its name and what its system reports. The name alone would promise too much, since
// a hypervisor or a kernel may withhold some of what the chip can do.
Processor x86_host(const std::string& name, const std::map<std::string, bool>& reported);
Processor aarch64_host(const std::string& name, std::uint64_t hwcap);  // Linux's AT_HWCAP

// The oldest GPU that the PTX runs on. The driver compiles it for the one at hand.
Processor gpu_processor();

}  // namespace catenc::runtime
