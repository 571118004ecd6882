#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "gpe/driver.hpp"
#include "gpe/report.hpp"
#include "maxwell/driver.hpp"
#include "python/arrays.hpp"
#include "python/bindings.hpp"
#include "python/calls.hpp"
#include "python/values.hpp"
#include "scattering/predictor.hpp"
#include "wave/driver.hpp"

namespace undula::python {
namespace {

template <class T>
std::string device_of(Shared<T>& self) {
    return self.use([](const T& object) { return object.device().gpu() ? "gpu" : "cpu"; });
}

/// What every simulation has.
template <class Driver>
nb::class_<Shared<Driver>> bind_driver(nb::module_& module, const char* name) {
    using Self = Shared<Driver>;
    return nb::class_<Self>(module, name)
        .def("__init__",
             [](Self* self, const Case& description, const Resources& resources, nb::handle observer) {
                 new (self) Self(observer, [&](const Listener& listener) {
                     return Driver(description, resources, listener);
                 });
             })
        .def("device", &device_of<Driver>)
        .def("time", [](Self& self) { return self.use([](const Driver& driver) { return driver.time(); }); })
        .def("coordinates",
             [](Self& self) {
                 nb::list axes;
                 for (auto& nodes : self.use([](const Driver& driver) { return driver.grid().nodes(); }))
                     axes.append(to_numpy(std::move(nodes)));
                 return axes;
             })
        .def("advance_to", [](Self& self, double t, nb::handle observer) {
            self.use(observer,
                     [&](Driver& driver, const Listener& listener) { driver.advance_to(t, listener); });
        });
}

/// False if the array is not just like the state, and must go by way of the host.
bool replace_on_gpu(gpe::Driver& driver, const Foreign& psi) {
    gpu::Context* const gpu = driver.device().gpu();
    const NumberType type = type_of(psi);
    if (!gpu || gpu->card().ordinal != psi.device_id() || type.kind != 'c' ||
        type.bytes != (driver.precision() == Precision::f32 ? 4 : 8) ||
        Extents(psi.shape_ptr(), psi.shape_ptr() + psi.ndim()) != driver.extents())
        return false;
    gpu->synchronize_card();
    driver.replace_on_device(psi.data());
    return true;
}

void bind_condensate(nb::module_& module) {
    using gpe::Driver;
    using Self = Shared<Driver>;
    bind_driver<Driver>(module, "Condensate")
        .def("observables",
             [](Self& self, nb::handle observer) {
                 Value found;
                 self.use(observer, [&](Driver& driver, const Listener& listener) {
                     found = gpe::to_summary(driver.observables(listener));
                 });
                 return to_python(found);
             })
        .def("ground_state",
             [](Self& self, nb::handle observer) {
                 Value found;
                 self.use(observer, [&](Driver& driver, const Listener& listener) {
                     const gpe::GroundState state = driver.ground_state(listener);
                     found = gpe::with_convergence(gpe::to_summary(state.observables), state);
                     found.set("starts", driver.starts());
                 });
                 return to_python(found);
             })
        .def("vortices",
             [](Self& self) {
                 std::vector<double> rows;
                 for (const auto& [x, y, charge, component] :
                      self.use([](Driver& driver) { return driver.vortices(); }))
                     rows.insert(rows.end(),
                                 {x, y, static_cast<double>(charge), static_cast<double>(component)});
                 const Extents shape{std::ssize(rows) / 4, 4};
                 return to_numpy(std::move(rows), shape);
             })
        .def("derivative",
             [](Self& self, const std::vector<int>& orders) {
                 return to_python(self.use([&](Driver& driver) { return driver.derivative(orders); }));
             })
        .def("replace",
             [](Self& self, nb::handle psi) {
                 self.use([values = to_array(psi)](Driver& driver) { driver.replace(values); });
             })
        .def("replace_on_gpu",
             [](Self& self, const Foreign& psi) {
                 return self.use([&](Driver& driver) { return replace_on_gpu(driver, psi); });
             })
        .def("set", [](Self& self, const std::string& key, nb::handle value, nb::handle observer) {
            self.use(observer, [&, given = to_value(value)](Driver& driver, const Listener& listener) {
                driver.set(key, given, listener);
            });
        });
}

template <class Driver>
void bind_wave(nb::module_& module, const char* name) {
    using Self = Shared<Driver>;
    bind_driver<Driver>(module, name)
        .def("dt", [](Self& self) { return self.use([](const Driver& driver) { return driver.dt(); }); })
        .def("steps",
             [](Self& self) { return self.use([](const Driver& driver) { return driver.steps(); }); })
        .def("field",
             [](Self& self, int component) {
                 return to_python(
                     self.use([&](Driver& driver) { return driver.checked_field().snapshot(component); }));
             })
        .def("receivers", [](Self& self) {
            return to_numpy(self.use([](Driver& driver) { return driver.checked_field().samples(); }));
        });
}

Value describe_model(const scattering::Predictor& predictor) {
    const scattering::Model& model = predictor.model();
    Value::List free;
    Value::List units;
    for (const scattering::Coupling coupling : model.free) {
        free.emplace_back(scattering::describe(coupling).name);
        units.emplace_back(scattering::describe(coupling).unit);
    }
    Value::List rows;
    for (const scattering::Datum& row :
         model.data ? std::span(model.data->rows) : std::span<const scattering::Datum>())
        rows.emplace_back(Value::List{row.name(), row.energy, row.angle, row.value, row.error});
    const std::vector<std::string> waves = scattering::phase_names(predictor.phases().channels);
    return Value::Table{{"free", free},
                        {"units", units},
                        {"start", model.chiral.values_of(model.free)},
                        {"waves", Value::List(waves.begin(), waves.end())},
                        {"energies", predictor.phases().energies},
                        {"rows", rows}};
}

}  // namespace

void bind_simulations(nb::module_& module) {
    bind_condensate(module);
    bind_wave<wave::Driver>(module, "Wave");
    bind_wave<maxwell::Driver>(module, "Maxwell");
}

void bind_scattering(nb::module_& module) {
    using scattering::Predictor;
    using Self = Shared<Predictor>;
    nb::enum_<Predictor::Output>(module, "Output")
        .value("phases", Predictor::Output::phases)
        .value("predictions", Predictor::Output::predictions)
        .value("residuals", Predictor::Output::residuals)
        .value("chi2", Predictor::Output::chi2)
        .value("log_posterior", Predictor::Output::log_posterior);

    nb::class_<Self>(module, "Predictor")
        .def("__init__",
             [](Self* self, const Case& description, const std::optional<nb::object>& free,
                const Resources& resources, nb::handle observer) {
                 const Value names = free ? to_value(*free) : Value();
                 new (self) Self(observer, [&](const Listener& listener) {
                     return Predictor(description, names, resources, listener);
                 });
             })
        .def("device", &device_of<Predictor>)
        .def("describe", [](Self& self) { return to_python(self.use(describe_model)); })
        .def("evaluate",
             [](Self& self, Predictor::Output output,
                const nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>& samples,
                nb::handle observer) {
                 Extents shape{static_cast<Index>(samples.shape(0)), 0};
                 std::vector<double> values;
                 self.use(observer, [&](Predictor& predictor, const Listener& listener) {
                     shape[1] = predictor.width(output);
                     values = predictor.evaluate(output, {samples.data(), samples.size()}, listener);
                 });
                 return to_numpy(std::move(values), shape);
             });
}

}  // namespace undula::python
