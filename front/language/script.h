// Python functions that are traced from their source, as `catenc.script` does it. Python finds the
// sources, and what each global name means. Each is parsed only if it is called.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "aasm/graph/source.h"
#include "front/builtins/object.h"

namespace catenc::front {

namespace language {
class Evaluator;
}  // namespace language

class Script {
 public:
  Script();
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  ~Script();

  // The source is one `def` or one `lambda`. The result can be called only during `run`.
  Function add_function(std::shared_ptr<const aasm::Source> source);

  // What a name outside function number `function` means, or with `is_default` the default of its
  // parameter of that name.
  void bind(std::size_t function, std::string name, Object value, bool is_default);

  // Calls a function in the current trace. This needs a large stack.
  Object run(const Object& function, const Actuals& actuals);

 private:
  struct Entry;

  const Function& loaded(Entry& entry);

  std::vector<std::unique_ptr<Entry>> entries_;
  language::Evaluator* evaluator_ = nullptr;
};

}  // namespace catenc::front
