#include "front/builtins/libraries.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "front/builtins/composites.h"
#include "front/builtins/operators.h"
#include "front/builtins/unknown_names.h"
#include "front/setting.h"
#include "front/trace/elements.h"
#include "front/trace/promotion.h"
#include "front/trace/trace_state.h"

namespace catenc::front {
namespace {

// Which plain built-ins are members too.
enum class Plain : std::uint8_t { None, Functions, Samplers, All };

struct Home {
  std::string_view path;
  std::array<std::string_view, 3> prefixes;  // of the rows that hold its members, in order
  Plain plain = Plain::None;
};

constexpr auto kHomes = std::to_array<Home>({
    {"numpy", {"np"}, Plain::Functions},
    {"numpy.linalg", {"np.linalg", "np"}, Plain::Functions},
    {"numpy.random", {"np.random", "Generator"}, Plain::Samplers},
    {"RandomState", {"np.random", "Generator"}, Plain::Samplers},
    {"Generator", {"Generator"}, Plain::Samplers},
    {"ndarray", {"ndarray", "np"}, Plain::Functions},
    {"scipy", {}},
    {"scipy.special", {"scipy.special"}, Plain::Functions},
    {"scipy.linalg", {"scipy.linalg"}},
    {"scipy.stats", {"scipy.stats"}},
    {"scipy.stats.norm", {"scipy.stats.norm"}},
    {"math", {"math", "np"}, Plain::Functions},
    {"random", {"random"}},
    {"statistics", {"statistics"}},
    {"copy", {"copy"}},
    {"itertools", {"itertools"}},
    {"numba", {"numba"}},
    {"catenc", {}, Plain::All},
    {"catenc.jax", {"jax"}},
    {"python", {"python"}},
    {"list", {"list"}},
    {"dict", {"dict"}},
    {"str", {"str"}},
});

const Home* find_home(std::string_view path) {
  const auto* found = std::ranges::find(kHomes, path, &Home::path);
  return found == kHomes.end() ? nullptr : found;
}

const Builtin* find_row(const Home& home, std::string_view name) {
  for (const std::string_view prefix : home.prefixes) {
    const Builtin* row =
        prefix.empty() ? nullptr : find_builtin(fmt::format("{}.{}", prefix, name));
    if (row) return row;
  }
  const Builtin* row = home.plain == Plain::None ? nullptr : find_builtin(name);
  if (!row || home.plain == Plain::All) return row;
  return (row->role() == Role::Sampler) == (home.plain == Plain::Samplers) ? row : nullptr;
}

bool has_parameter(const Builtin& row, std::string_view name) {
  return std::ranges::count(row.signature().parameters, name, &Signature::Parameter::name) > 0;
}

// Takes out a keyword that the row lacks, unless it is absent or None.
std::optional<Object> take_extra(const Builtin& row, Actuals& actuals, std::string_view keyword) {
  const auto found = std::ranges::find(actuals.keywords, keyword);
  if (found == actuals.keywords.end() || has_parameter(row, keyword)) return std::nullopt;
  const auto value = actuals.named.begin() + (found - actuals.keywords.begin());
  Object taken = std::move(*value);
  actuals.named.erase(value);
  actuals.keywords.erase(found);
  return taken.get<None>() ? std::nullopt : std::optional(std::move(taken));
}

// NumPy's names for the parameters of plain built-ins.
void rename_keywords(const Builtin& row, Actuals& actuals) {
  static constexpr std::pair<std::string_view, std::string_view> kNames[] = {
      {"a", "x"},
      {"m", "x"},
      {"array", "x"},
      {"arr", "x"},
      {"object", "x"},
      {"x1", "a"},
      {"x2", "b"},
      {"arrays", "tensors"},
      {"min", "lo"},
      {"max", "hi"},
      {"a_min", "lo"},
      {"a_max", "hi"},
      {"fill_value", "value"},
      {"newshape", "shape"}};
  for (std::string& keyword : actuals.keywords) {
    for (const auto& [theirs, ours] : kNames) {
      if (keyword == theirs && !has_parameter(row, theirs) && has_parameter(row, ours))
        keyword = ours;
    }
  }
}

// NumPy's samplers give its default float, whatever the types of their parameters.
void name_the_float(const Builtin& row, Actuals& actuals) {
  const auto& all = row.signature().parameters;
  const auto dtype = std::ranges::find(all, "dtype", &Signature::Parameter::name);
  if (dtype == all.end() || dtype->default_text != "None" ||
      std::ranges::count(actuals.keywords, "dtype") > 0 ||
      (!row.signature().variadic && std::ssize(actuals.positional) > dtype - all.begin())) {
    return;
  }
  actuals.keywords.emplace_back("dtype");
  actuals.named.emplace_back(default_float());
}

// With dtype=complex, makes the real part as floats.
bool takes_out_complex(Actuals& actuals) {
  for (Objects* objects : {&actuals.positional, &actuals.named}) {
    for (Object& object : *objects) {
      const Function* type = object.get<Function>();
      if (!type || type->name != "python.complex") continue;
      object = default_float();
      return true;
    }
  }
  return false;
}

// `out`, `where` and `dtype` mean the same to most of NumPy's functions, so no row need have them.
Object call_with_numpys_keywords(const Builtin& row, Actuals actuals) {
  if (!row.name().starts_with("python.") && takes_out_complex(actuals))
    return as_complex(call_with_numpys_keywords(row, std::move(actuals)));
  rename_keywords(row, actuals);
  const std::optional<Object> out = take_extra(row, actuals, "out");
  const std::optional<Object> dtype = take_extra(row, actuals, "dtype");
  const bool is_elementwise = row.role() == Role::Elementwise;
  const std::optional<Object> chosen =
      is_elementwise && out ? take_extra(row, actuals, "where") : std::nullopt;
  if (dtype && row.role() != Role::Sampler) {
    for (Object& operand :
         std::span(actuals.positional)
             .first(is_elementwise || actuals.positional.empty() ? actuals.positional.size() : 1)) {
      operand = call_builtin("astype", {operand, *dtype});
    }
  }
  if (row.role() == Role::Sampler) name_the_float(row, actuals);
  Object result = row(actuals);
  if (dtype && !is_elementwise) result = call_builtin("astype", {result, *dtype});
  if (!out) return result;
  if (chosen) result = call_builtin("where", {*chosen, result, *out});
  assign_subscript(*out, Ellipsis{}, result);
  return *out;
}

Object object_of(const Builtin& row, const Home& home, const std::shared_ptr<const void>& stream) {
  if (row.is_constant()) return row({});
  if (home.path.starts_with("catenc")) return Function{row.name(), std::cref(row)};
  return Function{row.name(), [&row, stream](const Actuals& actuals) {
                    const Setting through(trace_state().own_stream.is_through_own,
                                          stream != nullptr);
                    const NumpyFloats floats;
                    return call_with_numpys_keywords(row, actuals);
                  }};
}

std::optional<Object> find_in(const Library& library, std::string_view name) {
  const std::string inner = fmt::format("{}.{}", library.path, name);
  if (find_home(inner)) return Library{inner};
  const Home* home = find_home(library.path);
  if (!home) return std::nullopt;
  const std::optional<DType> type = home->path == "numpy"    ? numpy_type(name)
                                    : home->path == "catenc" ? aasm::parse_type(name)
                                                             : std::nullopt;
  if (type) return *type;
  const Builtin* row = find_row(*home, name);
  return row ? std::optional(object_of(*row, *home, library.stream)) : std::nullopt;
}

std::string advice_within(std::string_view path, std::string_view name) {
  const Home* home = find_home(path);
  if (!home) return "; call it outside this function, and pass in what it gives";
  std::vector<std::string_view> members;
  for (const BuiltinGroup& group : builtin_groups()) {
    for (const Builtin& row : group.members) {
      if (find_row(*home, row.last_name())) members.push_back(row.last_name());
    }
  }
  const std::string advice = advice_among(name, members);
  return advice.empty() ? "; call it outside this function, or write it with what catenc has"
                        : advice;
}

}  // namespace

Object resolved(const Library& library) {
  if (find_home(library.path)) return library;
  const std::size_t dot = library.path.rfind('.');
  if (dot == std::string::npos) {
    fail(fmt::format("catenc cannot compile '{}'; use it outside this function", library.path));
  }
  return member_of({library.path.substr(0, dot)}, std::string_view(library.path).substr(dot + 1));
}

Object member_of(const Library& library, std::string_view name) {
  if (std::optional<Object> member = find_in(library, name)) return std::move(*member);
  const std::string prefix = library.path == "python" ? "" : library.path + ".";
  fail(fmt::format("catenc does not have '{}{}'{}", prefix, name,
                   advice_within(library.path, name)));
}

std::optional<Object> find_member(std::string_view home, std::string_view name) {
  return find_in({std::string(home)}, name);
}

std::optional<Object> find_member(const Function& function, std::string_view name) {
  const std::string_view ufunc = function.name.substr(function.name.rfind('.') + 1);
  const Builtin* row = find_builtin(fmt::format("np.{}.{}", ufunc, name));
  return row ? std::optional(object_of(*row, *find_home("numpy"), nullptr)) : std::nullopt;
}

}  // namespace catenc::front
