// Finds the kernels among the other lines that Caten prints at JIT_DEBUG=2.
//
//   [12:00:00, 1/01/2025 (GMT+0)] : JIT Compilation Start
//   * (1/2) FUSED_SUM1
//   =====> Lowering to blueprint
//   { ... }                              a kernel
//   =====> Optimized kernel
//   { ... }                              the same one again, which must not run twice
//   Compilation Time : 0.001(sec)
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "aasm/graph/source.h"

namespace catenc::front::caten {

class Log {
 public:
  explicit Log(std::shared_ptr<const aasm::Source> source);

  // Where the next kernel begins, from the end of the last. A line that can only be a stray part of
  // a kernel counts as one, so that it is refused and not passed over.
  std::optional<std::size_t> next_kernel(std::size_t from);

  // Whether it has Caten's headings, and so Caten's order.
  [[nodiscard]] bool is_from_caten() const { return has_headings_; }

  std::vector<std::string> remarks;

 private:
  bool starts_kernel(const std::string& line, std::size_t offset);
  void remark_on(const std::string& line, std::size_t offset);

  std::shared_ptr<const aasm::Source> source_;
  bool is_log_;           // and not just kernels, so any line may come between them
  bool takes_optimised_;  // since it has no others
  bool has_headings_;
  std::size_t compilations_ = 0;
  std::size_t skipped_ = 0;
  bool optimising_ = false;
  bool beside_kernel_ = false;  // no other line has come since a kernel or its heading
};

}  // namespace catenc::front::caten
