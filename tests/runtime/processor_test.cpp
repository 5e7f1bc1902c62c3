// Code for a host uses what its system reports, whatever its name implies.
#include "runtime/jit/orc.h"
#include "support/matchers.h"

namespace catenc::runtime {
namespace {

using test::has;

// The assembly for %r, which the lines make from the vectors %a, %b and %c.
std::string assembly_of(const Processor& processor, const std::string& type,
                        const std::string& lines) {
  const std::string parameters = type + " %a, " + type + " %b, " + type + " %c";
  return generate_code(
             "define " + type + " @f(" + parameters + ") {\n" + lines + "\nret " + type + " %r\n}",
             processor, CodeFormat::Assembly)
      .bytes;
}

TEST_CASE("an AArch64 host uses the extensions that are reported, and never SVE") {
  const std::string divide = "%r = udiv <4 x i32> %a, %b";
  const std::string mix = "%t = xor <4 x i32> %a, %b\n%r = xor <4 x i32> %t, %c";
  const std::string add = "%r = fadd <8 x half> %a, %b";
  for (const char* name : {"neoverse-v1", "neoverse-v2", "a64fx", "apple-m4"}) {
    INFO(name);
    for (const std::uint64_t hwcap : {std::uint64_t{3}, ~std::uint64_t{0}}) {
      CHECK_THAT(assembly_of(aarch64_host(name, hwcap), "<4 x i32>", divide), !has("z0."));
    }
    CHECK_THAT(assembly_of(aarch64_host(name, 3), "<4 x i32>", mix), has("eor") && !has("eor3"));
    CHECK_THAT(assembly_of(aarch64_host(name, 3), "<8 x half>", add), has("fcvtl"));
  }
  const Processor whole = aarch64_host("neoverse-v1", ~std::uint64_t{0});
  CHECK_THAT(assembly_of(whole, "<4 x i32>", mix), has("eor3"));
  CHECK_THAT(assembly_of(whole, "<8 x half>", add), !has("fcvtl"));
  CHECK_THAT(assembly_of({whole.triple, whole.name}, "<4 x i32>", divide), has("z0."));
}

TEST_CASE("an x86 host lacks whatever depends on a feature that is hidden") {
  const auto host = [](bool foundation) {
    return x86_host(
        "skylake-avx512",
        {{"avx2", true}, {"avx512f", foundation}, {"avx512bw", true}, {"avx512vl", true}});
  };
  const std::string add = "%r = add <16 x i32> %a, %b";
  CHECK(host(true).target.vector_bits == 512);
  CHECK_THAT(assembly_of(host(true), "<16 x i32>", add), has("%zmm"));
  CHECK(host(false).target.vector_bits == 256);
  CHECK_THAT(assembly_of(host(false), "<16 x i32>", add), has("%ymm") && !has("%zmm"));
}

}  // namespace
}  // namespace catenc::runtime
