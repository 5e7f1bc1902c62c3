// The arguments of a call of a jitted function. Each is parted into its run-time values and its
// structure, and the structures make the key of the program. _arguments.py says what a structure
// is, and _jit.py has the Function, _Layout and _Traced that are read here.
#include "python/core/calls.h"
#include "python/core/lookups.h"

namespace catenc::python {
namespace {

// Of a tuple.
nb::handle item_of(nb::handle tuple, std::size_t place) {
  PyObject* const item = PyTuple_GetItem(tuple.ptr(), static_cast<Py_ssize_t>(place));
  if (item == nullptr) throw nb::python_error();
  return item;
}

// The places of the fields in _jit.py's tuples.
enum LayoutField : std::uint8_t { kCount, kGivenKeywords, kSources, kDefaults, kRecent };
enum SourceField : std::uint8_t { kPlace, kName, kIsStatic, kIsVariable };
enum TracedField : std::uint8_t { kKey, kProgram, kTracer };

// A call's key. It is usually made of the very objects that a recent one was, so it is compared
// with that as it grows, and takes memory only once it differs.
class Key {
 public:
  // The first items, which come from the layout, are taken to be the same.
  explicit Key(nb::handle recent) : recent_(recent), recent_size_(nb::len(recent)) {}

  void add(nb::handle item) {
    if (!items_ && same_ < recent_size_ && item.is(item_of(recent_, same_))) {
      ++same_;
    } else {
      items().append(item);
    }
  }
  void add(nb::handle first, nb::handle second, nb::handle third) {
    for (const nb::handle item : {first, second, third}) add(item);
  }

  // Adds the constant that comes next in the recent key, if that is this very object.
  bool add_if_recent_constant(nb::handle argument) {
    const bool is_next = !items_ && same_ + 3 <= recent_size_ &&
                         item_of(recent_, same_).is(Py_Ellipsis) &&
                         item_of(recent_, same_ + 2).is(argument);
    if (is_next) same_ += 3;
    return is_next;
  }

  [[nodiscard]] bool is_recent() const { return !items_ && same_ == recent_size_; }
  [[nodiscard]] nb::tuple tuple() { return nb::tuple(items()); }

 private:
  nb::list& items() {
    if (items_) return *items_;
    items_.emplace();
    for (std::size_t k = 0; k < same_; ++k) items_->append(item_of(recent_, k));
    return *items_;
  }

  nb::handle recent_;
  std::size_t recent_size_;
  std::size_t same_ = 1;
  std::optional<nb::list> items_;
};

// Adds to the key and the values all of an argument but its items. If it is a container, it gives a
// tuple of those, and otherwise a null object.
nb::object open_up(nb::handle argument, Key& key, Values& values) {
  static constinit Global enumeration("enum", "Enum");
  static constinit Global open_other("catenc._arguments", "open_up");
  const auto value = [&] {
    key.add(Py_None);
    return nb::object();
  };
  const auto constant = [&](nb::handle identity, nb::handle content) {
    key.add(Py_Ellipsis, identity, content);
    return nb::object();
  };
  const auto container = [&](nb::handle kind, nb::handle keys, nb::handle items) {
    key.add(kind, keys, nb::int_(nb::len(items)));
    return nb::borrow(items);
  };

  PyObject* const given = argument.ptr();
  if (key.add_if_recent_constant(argument)) return {};
  if (argument.is_none() || PyBool_Check(given)) return constant(argument.type(), argument);
  if (PyTuple_CheckExact(given)) return container(argument.type(), Py_None, argument);
  if (values.add_if_plain(argument)) return value();
  if (nb::isinstance(argument, *enumeration) ||
      nb::isinstance(argument, nb::handle(&PyUnicode_Type))) {
    return constant(argument.type(), argument);
  }
  const nb::object opened = call_python(*open_other, argument);
  if (!PyTuple_CheckExact(opened.ptr())) {
    values.add(opened);
    return value();
  }
  const nb::handle kind = item_of(opened, 0);
  return kind.is(Py_Ellipsis) ? constant(item_of(opened, 1), item_of(opened, 2))
                              : container(kind, item_of(opened, 1), item_of(opened, 2));
}

// It does not recurse, since containers may nest more deeply than a small stack allows.
void take_apart(nb::handle argument, Key& key, Values& values) {
  struct Container {
    nb::object items;
    std::size_t next = 0;
  };
  Container inner{open_up(argument, key, values)};
  std::vector<Container> outer;
  while (inner.items) {
    if (inner.next < nb::len(inner.items)) {
      nb::object items = open_up(item_of(inner.items, inner.next++), key, values);
      if (!items) continue;
      if (outer.size() >= static_cast<std::size_t>(Py_GetRecursionLimit())) {
        PyErr_SetString(PyExc_RecursionError, "maximum recursion depth exceeded in an argument");
        throw nb::python_error();
      }
      outer.push_back(std::exchange(inner, {std::move(items)}));
    } else if (outer.empty()) {
      return;
    } else {
      inner = std::move(outer.back());
      outer.pop_back();
    }
  }
}

// A call as it was written.
struct Written {
  const nb::tuple& args;
  const nb::dict& kwargs;

  [[nodiscard]] bool has_layout(nb::handle layout) const {
    const nb::handle keywords = item_of(layout, kGivenKeywords);
    if (PyLong_AsSize_t(item_of(layout, kCount).ptr()) != args.size()) return false;
    if (nb::len(keywords) != kwargs.size()) return false;
    std::size_t place = 0;
    for (const auto [keyword, argument] : kwargs) {
      if (!is_equal(keyword, item_of(keywords, place++))) return false;
    }
    return true;
  }

  // `place` counts the positional arguments, then the keywords' and then the defaults.
  [[nodiscard]] nb::object argument(nb::handle layout, std::size_t place) const {
    if (place < args.size()) return nb::borrow(item_of(args, place));
    place -= args.size();
    if (place < kwargs.size()) return kwargs[item_of(item_of(layout, kGivenKeywords), place)];
    return nb::borrow(item_of(item_of(layout, kDefaults), place - kwargs.size()));
  }
};

nb::object layout_of(nb::handle function, const Written& call) {
  static constinit Name layouts("_layouts");
  const auto known = nb::cast<nb::list>(nb::getattr(function, *layouts));
  for (std::size_t k = 0; k < known.size(); ++k) {
    if (nb::object layout = known[k]; call.has_layout(layout)) return layout;
  }
  return call_python(nb::getattr(function, "_lay_out"), nb::int_(call.args.size()),
                     nb::tuple(call.kwargs.keys()));
}

Call function_call(nb::handle function, const Written& call, Values::Use use) {
  static constinit Global identity("catenc._arguments", "static_identity");
  static constinit Global as_floats("catenc._gradients", "with_decimal_points");
  static constinit Name programs("_programs");
  const nb::object layout = layout_of(function, call);
  const auto sources = nb::borrow<nb::tuple>(item_of(layout, kSources));
  const auto recent = nb::borrow<nb::list>(item_of(layout, kRecent));
  nb::object traced = recent[0];
  Key key(item_of(traced, kKey));
  Values values(use, sources.size());
  for (const nb::handle source : sources) {
    const nb::object argument =
        call.argument(layout, PyLong_AsSize_t(item_of(source, kPlace).ptr()));
    if (item_of(source, kIsStatic).is(Py_True)) {
      key.add(Py_Ellipsis, call_python(*identity, item_of(source, kName), argument), argument);
    } else if (item_of(source, kIsVariable).is(Py_True) && PyList_CheckExact(argument.ptr())) {
      take_apart(call_python(*as_floats, argument), key, values);
    } else {
      take_apart(argument, key, values);
    }
  }
  if (!key.is_recent() || item_of(traced, kProgram).is_none()) {
    const nb::tuple whole = key.tuple();
    traced = find_item(nb::getattr(function, *programs), whole);
    if (!traced) traced = call_python(nb::getattr(function, "_specialise"), layout, whole);
    recent[0] = traced;
  }
  return {nb::borrow(item_of(traced, kProgram)), nb::borrow(item_of(traced, kTracer)),
          std::move(values)};
}

nb::object call_function(nb::handle function, const nb::tuple& parameters, const nb::tuple& args,
                         const nb::dict& kwargs) {
  const CallOptions options = take_call_options(function, parameters, kwargs);
  return function_call(function, {args, kwargs}, Values::Use::Whole).make(options);
}

nb::object call_sampler(nb::handle function, nb::handle generator, const nb::tuple& args,
                        const nb::dict& kwargs) {
  const CallOptions options{nb::borrow(generator), nb::none(), nb::none()};
  return function_call(function, {args, kwargs}, Values::Use::Whole).make(options);
}

Call bind_function(nb::handle function, const nb::tuple& args, const nb::dict& kwargs,
                   bool in_shards) {
  return function_call(function, {args, kwargs},
                       in_shards ? Values::Use::Shards : Values::Use::Whole);
}

}  // namespace

void bind_function_calls(nb::module_& module) {
  module.def("call_function", call_function);
  module.def("call_sampler", call_sampler, nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def("bind_function", bind_function);
}

}  // namespace catenc::python
