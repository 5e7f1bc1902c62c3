#include <unistd.h>

#include <algorithm>

#include "cli/actions.h"
#include "cli/terminal.h"

namespace catenc::cli {

void stream(const Request& request) {
  if (isatty(STDOUT_FILENO) != 0) {
    throw UsageError("stream writes raw bytes; pipe it to a program or redirect it to a file");
  }
  const Generator parent = new_generator(request);
  std::vector<Generator> generators;
  for (std::uint64_t k = 0; k < request.siblings; ++k) {
    generators.emplace_back(parent.split(k)).set_counter(request.counter);
  }
  if (generators.empty()) generators.push_back(parent);

  // Each draw is a whole number of blocks under every cipher, so no word is skipped.
  const auto columns = std::ssize(generators);
  const std::int64_t rows = 4 * ((1 << 16) / columns);
  const Array words = Array::empty({rows, columns}, DType::U32);
  const std::string_view bytes(reinterpret_cast<const char*>(words.bytes()),
                               static_cast<std::size_t>(words.size()) * sizeof(std::uint32_t));
  const Program draw = compile("bits(n, dtype=u32)", request.options);
  for (std::uint64_t left = request.bytes.value_or(~std::uint64_t{0}); left > 0;) {
    auto* column = words.data<std::uint32_t>();
    for (Generator& generator : generators) {
      draw.into(Array::view(column++, {rows}, {columns}), generator, arg("n", rows));
    }
    print(bytes.substr(0, left));
    left -= std::min<std::uint64_t>(left, bytes.size());
  }
}

}  // namespace catenc::cli
