#include "python/values.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cmath>

#include "io/json.hpp"
#include "python/arrays.hpp"
#include "python/gil.hpp"
#include "undula/case.hpp"
#include "undula/error.hpp"

namespace undula::python {
namespace {

/// A reference that any thread may drop.
std::shared_ptr<PyObject> share(nb::handle object) {
    return {object.inc_ref().ptr(), [](PyObject* held) {
                if (Py_IsInitialized() == 0) return;
                const WithGil gil;
                Py_DECREF(held);
            }};
}

Value attach(Attachment attachment) {
    return std::move(attachment).as_value();
}

/// `sample(coordinates, span_a_grid, t)` gives an array.
Array evaluate(nb::handle sample, const Attachment::Places& places, bool defers_interrupt) try {
    nb::list coordinates;
    for (const std::span<const double> axis : places.coordinates)
        coordinates.append(to_numpy(std::vector(axis.begin(), axis.end())));
    return or_sleep([&] { return to_array(sample(coordinates, places.span_a_grid, places.t)); });
} catch (const nb::python_error& error) {
    if (defers_interrupt && error.matches(PyExc_KeyboardInterrupt)) {
        Array values = evaluate(sample, places, false);
        PyErr_SetInterrupt();
        return values;
    }
    if (!error.matches(nb::module_::import_("undula").attr("InputError"))) throw Raised(error);
    throw InputError(nb::str(error.value()).c_str());  // the library adds the key
}

Value attach_function(const nb::callable& sample, bool moves) {
    const auto function = [held = share(sample)](const Attachment::Places& places) {
        const WithGil gil;
        // A step that is cut short leaves no state, so Ctrl-C waits for the next report.
        return evaluate(held.get(), places, places.t > 0);
    };
    return attach({.array = {}, .function = function, .moves = moves});
}

}  // namespace

Raised::Raised(const nb::python_error& error)
    : RunError("a function of the case raised " + to_value(nb::repr(error.value())).text()),
      exception_(share(error.value())) {}

void Raised::restore() const {
    PyErr_SetObject(nb::handle(exception_.get()).type().ptr(), exception_.get());
}

Value to_value(nb::handle object) {
    if (object.is_none()) return {};
    if (nb::isinstance<nb::bool_>(object)) return nb::cast<bool>(object);
    if (nb::isinstance<nb::int_>(object)) return nb::cast<std::int64_t>(object);
    if (nb::isinstance<nb::float_>(object)) return nb::cast<double>(object);
    if (nb::isinstance<nb::str>(object)) return to_value(nb::module_::import_("os").attr("fsencode")(object));
    if (nb::bytes bytes; nb::try_cast(object, bytes)) return std::string(bytes.c_str(), bytes.size());
    if (nb::isinstance<nb::list>(object)) {
        Value::List items;
        for (const nb::handle item : object) items.push_back(to_value(item));
        return items;
    }
    if (nb::isinstance<nb::dict>(object)) {
        Value::Table entries;
        for (const auto [key, item] : nb::borrow<nb::dict>(object))
            entries.push_back({to_value(key).text(), to_value(item)});
        return entries;
    }
    return nb::cast<Value>(object);
}

nb::str to_python(const std::string& text) {
    return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

nb::object to_python(const Value& value, bool keeps_infinities) {
    if (value.is_flag()) return nb::bool_(value.flag());
    if (value.is_integer()) return nb::int_(value.integer());
    if (value.is_number() && (keeps_infinities || std::isfinite(value.number())))
        return nb::float_(value.number());
    if (value.is_text()) return to_python(value.text());
    if (value.is_list()) {
        nb::list items;
        for (const Value& item : value.list()) items.append(to_python(item, keeps_infinities));
        return items;
    }
    if (value.is_table()) {
        nb::dict entries;
        for (const auto& [key, item] : value.table())
            entries[to_python(key)] = to_python(item, keeps_infinities);
        return entries;
    }
    const Attachment* const held = Attachment::in(value);
    return held && held->is_list() ? to_python(held->to_list(), keeps_infinities) : nb::none();
}

Array to_array(nb::handle array) {
    const auto address = nb::cast<std::uintptr_t>(array.attr("ctypes").attr("data"));
    const auto* const first =
        reinterpret_cast<const std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
    return {NumberType::named(nb::cast<std::string>(array.attr("dtype").attr("str"))),
            nb::cast<Extents>(array.attr("shape")), nb::cast<Extents>(array.attr("strides")),
            std::shared_ptr<const std::byte>(share(array), first)};
}

void bind_values(nb::module_& module) {
    nb::class_<Value>(module, "Attachment")
        .def_static("of_array", [](nb::handle array) { return attach({.array = to_array(array)}); })
        .def_static("of_function", &attach_function);

    nb::class_<Case>(module, "Case")
        .def("__init__",
             [](Case* self, const nb::dict& settings, const std::filesystem::path& folder) {
                 new (self) Case{.settings = to_value(settings), .folder = folder};
             })
        .def_static("load", &load_case)
        .def_static("parse", [](const std::string& toml) { return parse_case(toml); })
        .def_rw("folder", &Case::folder)
        .def("settings", [](const Case& self) { return to_python(self.settings, true); })
        .def("json", [](const Case& self) { return to_python(io::case_to_json(self.settings)); })
        .def("set", [](Case& self, const std::string& key, nb::handle value) {
            self.settings.set(key, to_value(value));
        });
}

}  // namespace undula::python
