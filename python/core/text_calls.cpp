// The arguments of a call of a compiled text, all of which are run-time values.
#include <nanobind/stl/string.h>

#include <algorithm>
#include <utility>

#include "python/core/calls.h"
#include "python/core/lookups.h"
#include "python/core/programs.h"

namespace catenc::python {
namespace {

[[noreturn]] void refuse_call(const nb::tuple& parameters, const nb::str& problem) {
  const nb::object names = nb::str(", ").attr("join")(parameters);
  PyErr_Format(PyExc_TypeError, "program(%U) %U", names.ptr(), problem.ptr());
  throw nb::python_error();
}

std::size_t place_of(nb::handle keyword, const nb::tuple& parameters) {
  std::size_t place = 0;
  while (place < parameters.size() && !is_equal(keyword, parameters[place])) ++place;
  return place;
}

bool is_unlisted(nb::handle keyword, nb::handle program) {
  const auto name = nb::cast<std::string>(keyword);
  return std::ranges::any_of(
      nb::cast<const Program&>(program).callable->parameters(),
      [&](const front::Parameter& each) { return !each.is_listed && each.name == name; });
}

void check_form(nb::handle program, const nb::tuple& parameters, std::size_t count,
                const nb::dict& kwargs) {
  const std::size_t most = parameters.size();
  if (count > most) {
    refuse_call(parameters, nb::str("takes at most {} arguments, but got {}").format(most, count));
  }
  nb::handle wrong;  // the least, so that the order of the keywords does not matter
  for (const auto [keyword, value] : kwargs) {
    const std::size_t place = place_of(keyword, parameters);
    const bool is_wrong = place < count || (place == most && !is_unlisted(keyword, program));
    if (is_wrong && (!wrong || keyword < wrong)) wrong = keyword;
  }
  if (!wrong) return;
  if (place_of(wrong, parameters) < most)
    refuse_call(parameters, nb::str("got two values for '{}'").format(wrong));
  static constinit Global advice("catenc._program", "keyword_advice");
  refuse_call(parameters,
              nb::str("has no parameter '{}'{}").format(wrong, call_python(*advice, wrong)));
}

// `text` is a _Text of _text.py.
Call text_call(nb::handle text, const nb::tuple& parameters, const nb::tuple& args,
               const nb::dict& kwargs, Values::Use use) {
  static constinit Name program("_program");
  static constinit Name value_of("_value_of");
  nb::object compiled = nb::getattr(text, *program);
  check_form(compiled, parameters, args.size(), kwargs);
  Values values(use, args.size() + kwargs.size());
  const auto add = [&](nb::handle name, nb::handle argument) {
    if (!values.add_if_plain(argument))
      values.add(call_python(nb::getattr(text, *value_of), name, argument));
  };
  for (std::size_t k = 0; k < args.size(); ++k) add(parameters[k], args[k]);
  for (const auto [keyword, argument] : kwargs) {
    add(keyword, argument);
    values.name_last(nb::cast<std::string>(keyword));
  }
  return {std::move(compiled), nb::none(), std::move(values)};
}

}  // namespace

void bind_text_calls(nb::module_& module) {
  module.def("call_text", [](nb::handle text, const nb::tuple& parameters, const nb::tuple& args,
                             const nb::dict& kwargs) {
    const CallOptions options = take_call_options(text, parameters, kwargs);
    return text_call(text, parameters, args, kwargs, Values::Use::Whole).make(options);
  });
  module.def("bind_text", [](nb::handle text, const nb::tuple& parameters, const nb::tuple& args,
                             const nb::dict& kwargs, bool in_shards) {
    return text_call(text, parameters, args, kwargs,
                     in_shards ? Values::Use::Shards : Values::Use::Whole);
  });
}

}  // namespace catenc::python
