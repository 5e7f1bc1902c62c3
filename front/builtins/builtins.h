// The one table of built-in functions. The language, Python and the reference page all read it.
#pragma once

#include <span>
#include <utility>

#include "front/builtins/conversion.h"
#include "front/builtins/signature.h"

namespace catenc::front {

enum class Role : std::uint8_t {
  Other,
  Elementwise,  // each element of the result comes from those of the operands in its place
  Sampler,      // it draws from the generator
  Fill,         // it does too, into its operand
};

class Builtin {
 public:
  // `text` is the signature in Python's notation, or a bare name for a constant. A default is None,
  // True, False, (), a number, a 'string' or a type. The function has one C++ parameter for each in
  // the text, of any type that front/builtins/conversion.h converts to.
  template <class Result, class... Parameters>
  Builtin(std::string_view text, Result (*function)(Parameters...), std::string_view doc,
          std::string_view advice = {})
      : Builtin(text, sizeof...(Parameters), doc, advice, [function](std::span<const Given> given) {
          return [&]<std::size_t... K>(std::index_sequence<K...>) {
            return to_object(function(as<std::decay_t<Parameters>>(given[K])...));
          }(std::index_sequence_for<Parameters...>{});
        }) {}

  // Another name for the row `same_as`.
  Builtin(std::string_view name, std::string_view same_as);

  [[nodiscard]] std::string_view name() const { return signature_.name; }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::string_view doc() const { return doc_; }
  [[nodiscard]] const Signature& signature() const { return signature_; }
  [[nodiscard]] bool is_constant() const { return text_ == name() && same_as_.empty(); }
  [[nodiscard]] std::string_view same_as() const { return same_as_; }
  [[nodiscard]] Role role() const { return role_; }
  void set_role(Role role) { role_ = role; }

  // "norm", for "np.linalg.norm".
  [[nodiscard]] std::string_view last_name() const { return name().substr(name().rfind('.') + 1); }

  // Adds to the current trace.
  Object operator()(const Actuals& actuals) const;

 private:
  using Body = std::function<Object(std::span<const Given>)>;
  Builtin(std::string_view text, std::size_t arity, std::string_view doc, std::string_view advice,
          Body body);

  std::string_view text_;
  std::string_view doc_;
  std::string_view advice_;  // for a call that does not match the signature
  std::string_view same_as_;
  Role role_ = Role::Other;
  Signature signature_;
  Body body_;
};

struct BuiltinGroup {
  std::string_view title;
  std::vector<Builtin> members;
  Role role = Role::Other;  // of each member
};

// The parts of the table, each in a file of its own.
std::vector<BuiltinGroup> tensor_builtins();
std::vector<BuiltinGroup> maths_builtins();
std::vector<BuiltinGroup> control_builtins();
std::vector<BuiltinGroup> sampler_builtins();
std::vector<BuiltinGroup> numpy_builtins();
std::vector<BuiltinGroup> python_builtins();
std::vector<BuiltinGroup> standard_library_builtins();

// The whole table, in the order of the reference page.
std::span<const BuiltinGroup> builtin_groups();

// Null if there is none. What belongs to a module has a name like "jax.normal" or "np.sum". For
// another name of a row, it gives that row.
const Builtin* find_builtin(std::string_view name);

// Calls the row of that name.
Object call_builtin(std::string_view name, Objects positional);

// What a name means if the program does not define it: a function, a constant or a type.
std::optional<Object> builtin_object(std::string_view name);

// Whether `x.name` needs no brackets, as in x.shape.
bool is_attribute(std::string_view name);

// Calls a function, or casts to a type.
Object call(const Object& callee, const Actuals& actuals);

}  // namespace catenc::front
