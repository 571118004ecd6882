#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "cli/program.hpp"
#include "core/embedded.hpp"
#include "io/duration.hpp"
#include "io/field_reader.hpp"
#include "io/grid_reader.hpp"
#include "io/hdf5.hpp"
#include "python/arrays.hpp"
#include "python/bindings.hpp"
#include "python/calls.hpp"
#include "python/values.hpp"
#include "run/info.hpp"

namespace undula::python {
namespace {

nb::tuple to_tuple(Column column) {
    return nb::make_tuple(to_python(column.name), to_python(column.unit), to_numpy(std::move(column.values)));
}

/// The columns of a numbered family become one array, as in a file.
nb::list to_list(Table table) {
    nb::list columns;
    const Index members = table.quantity.empty() ? 0 : std::ssize(table.columns) - 1;
    const Index rows = std::ssize(table.columns.front().values);
    for (Column& column : std::span(table.columns).first(table.columns.size() - members))
        columns.append(to_tuple(std::move(column)));
    if (members == 0) return columns;

    std::vector<double> family(members * rows);
    std::vector<double> numbers(members);
    for (Index n = 0; n < members; ++n) {
        std::ranges::copy(std::exchange(table.columns[n + 1].values, {}), family.begin() + n * rows);
        numbers[n] = static_cast<double>(n);
    }
    columns.append(nb::make_tuple(table.quantity, table.columns[1].unit,
                                  to_numpy(std::move(family), {members, rows}).attr("T")));
    columns.append(to_tuple({table.member, "1", numbers}));
    return columns;
}

/// The summary, the tables, the frames' axes and their fields. Arrays come as (name, unit, values), and
/// fields with the names of their axes after that.
nb::tuple to_tuple(Result result) {
    nb::dict tables;
    for (auto& [name, table] : result.tables) {
        if (!table.columns.empty()) tables[name.c_str()] = to_list(std::move(table));
    }
    std::map<std::string, Index> lengths;
    nb::list axes;
    for (Column& axis : result.frames.axes) {
        lengths[axis.name] = std::ssize(axis.values);
        axes.append(to_tuple(std::move(axis)));
    }
    nb::list fields;
    for (auto& [name, unit, names, values] : result.frames.fields) {
        Extents shape(names.size());
        std::ranges::transform(names, shape.begin(), [&](const std::string& axis) { return lengths[axis]; });
        fields.append(nb::make_tuple(
            to_python(name), to_python(unit),
            std::visit([&](auto& numbers) { return to_numpy(std::move(numbers), shape); }, values), names));
    }
    return nb::make_tuple(to_python(result.summary), tables, axes, fields);
}

/// Hands the result to `observer.keep`, also that of a run which fails or is stopped, and then raises why.
void run_case(const Case& description, RunOptions options, nb::handle observer) {
    static std::recursive_mutex hdf5_mutex;
    std::recursive_mutex own_mutex;
    Call call(observer);
    const Listener listener = call.listener();
    options.on_progress = listener.on_progress;
    options.on_warning = listener.on_warning;
    try {
        observer.attr("keep")(*to_tuple(in_turn(io::hdf5::is_thread_safe() ? own_mutex : hdf5_mutex,
                                                [&] { return run(description, options); })));
    } catch (const RunFailure& failure) {
        observer.attr("keep")(*to_tuple(std::move(const_cast<Result&>(failure.partial()))));
        call.finish();
        throw;
    }
    call.finish();
}

nb::object sample(const Case& description) {
    const io::Setting top(description);
    const Grid grid = io::read_grid(top["grid"], {.most_points = 1 << 12, .closed = true});
    std::vector<double> values(grid.size());
    io::read_field(top["field"], grid, {})
        ->read({.first = {}, .shape = grid.shape()}, 0, 1,
               [&](const FieldRun& run) { std::copy_n(run.re, run.count, &values[run.offset]); });
    return to_numpy(std::move(values), grid.extents());
}

/// A run that a function ended fails with the function's own exception.
[[noreturn]] void rethrow_cause(const std::exception_ptr& thrown) try {
    std::rethrow_exception(thrown);
} catch (const std::nested_exception& failure) {
    try {
        failure.rethrow_nested();
    } catch (const Raised&) {
        throw;
    } catch (const std::exception&) {
        std::rethrow_exception(thrown);
    }
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        rethrow_cause(thrown);
    } catch (const Raised& raised) {
        raised.restore();
    } catch (const Error& error) {
        const bool is_input = dynamic_cast<const InputError*>(&error) != nullptr;
        const nb::object raised = nb::module_::import_("undula._errors")
                                      .attr("from_library")(to_python(std::string(error.what())), is_input);
        PyErr_SetObject(raised.type().ptr(), raised.ptr());
    }
}

void bind_runs(nb::module_& module) {
    nb::class_<Resources>(module, "Resources")
        .def("__init__", [](Resources* self, const std::string& device, int threads, bool is_single) {
            new (self) Resources{device, threads, is_single ? Precision::f32 : Precision::f64};
        });
    module.def("run", [](const Case& description, const Resources& resources,
                         const std::optional<std::filesystem::path>& out, bool force, bool dry_run,
                         bool resume, const std::optional<std::string>& max_walltime, nb::handle observer) {
        run_case(description,
                 {.resources = resources,
                  .out = out.value_or(""),
                  .force = force,
                  .dry_run = dry_run,
                  .keep_frames = !out,
                  .resume = resume,
                  .max_walltime = max_walltime ? io::duration_of(*max_walltime, "max_walltime") : 0},
                 observer);
    });
    module.def("examples", [] {
        nb::dict texts;
        for (const embedded::File& file : embedded::examples()) texts[file.name] = file.text;
        return texts;
    });
    module.def("sample", &sample);
    module.def("info", [] { return to_python(describe_installation()); });
    module.def("version", &version);
    module.def("dismiss_threads", &dismiss_threads);
    module.def("program", [](const nb::list& words) {
        std::vector<std::string> texts;
        for (const nb::handle word : words) texts.push_back(to_value(word).text());
        return cli::program(texts);
    });
}

}  // namespace
}  // namespace undula::python

NB_MODULE(_core, module) {
    using namespace undula::python;
    nb::set_leak_warnings(false);  // a notebook's history keeps objects to the end
    nb::register_exception_translator(translate);
    bind_values(module);
    bind_arrays(module);
    bind_runs(module);
    bind_simulations(module);
    bind_scattering(module);
    bind_fft(module);
}
