#include "gpe/keys.hpp"

#include <array>

namespace undula::gpe {
namespace {

constexpr auto known_keys = std::to_array<io::Key>({
    {"solver", "required", "`\"gpe\"`"},
    {"constants.*", "", "A number that formulas may use by its name"},
    {"grid.points", "required", "Points along each of 1 to 3 axes, from 2 to 2²⁶"},
    {"grid.box", "required", "`[lower, upper]` for each axis; periodic, with the upper end left out"},
    {"model.kinetic", "0.5", "ε, the factor of −∇²; or one for each component"},
    {"model.trap", "none", "ω for each axis; may depend on t"},
    {"model.potential", "none",
     "A real field, added to the trap, or one for each component; may depend on t"},
    {"model.contact", "0", "β, or a symmetric matrix; may depend on t"},
    {"model.coupling", "none", "C, a Hermitian matrix between components; may depend on t"},
    {"model.lhy", "0", "g; may depend on t"},
    {"model.rotation", "0", "Ω, about z; needs two axes or three; may depend on t"},
    {"model.loss", "0", "L₃; may depend on t"},
    {"model.absorber", "none", "W, a real field"},
    {"model.damping", "0", "γ"},
    {"model.dipolar.strength", "required", "λ; needs three axes; may depend on t"},
    {"model.dipolar.axis", "`[0, 0, 1]`", "The dipoles' direction, of any length; may depend on t"},
    {"model.dipolar.boundary", "`\"free\"`", "`\"free\"`, `\"periodic\"`, `\"sphere\"` or `\"tube\"`"},
    {"model.nonlocal.strength", "required", "κ; may depend on t"},
    {"model.nonlocal.kernel", "required", "K, a smooth formula in x, y, z; in free space"},
    {"gas.species", "required", "Such as `\"Dy164\"`, or one for each component"},
    {"gas.number", "that of `initial`", "Of atoms, or one for each component"},
    {"gas.scattering_length", "required", "Such as `\"92 a0\"`, or a symmetric matrix; may be a ramp"},
    {"gas.dipolar_length", "the species'", "Such as `\"130.8 a0\"`; may be a ramp"},
    {"gas.trap", "none", "Three frequencies, such as `\"33 Hz\"`; each may be a ramp"},
    {"gas.rotation", "0", "A frequency; may be a ramp"},
    {"gas.lhy", "`\"exact\"` with dipoles, else `\"none\"`", "`\"exact\"`, `\"quadratic\"` or `\"none\"`"},
    {"gas.loss", "0", "L₃, such as `\"1.3e-41 m^6/s\"`; may be a ramp"},
    {"initial.psi", "exp(−Σ ωⱼxⱼ²/2) at mass 1 each",
     "A complex field, or one for each component; the default takes ω = 1 on untrapped axes"},
    {"initial.vortices", "none",
     "`[x, y]` or `[x, y, charge]` for each; charges up to ±100, whose sizes add up to 10,000 at most"},
    {"initial.noise", "0", "The size of complex Gaussian noise, over the largest value of psi; up to 10⁶"},
    {"initial.seed", "0", "Of that noise, and of further starts; from 0 to 2⁵³"},
    {"initial.mass", "as given",
     "Rescales psi to this integral of the density, or each component to its own"},
    {"ground_state.tolerance", "1e-9", "On the residual"},
    {"ground_state.starts", "1", "How many states to descend from, up to 1,000"},
    {"ground_state.max_iterations", "100000", "For each start and grid, up to 2⁴⁰", true},
    {"evolve.t_end", "required", "The last step is shortened to end here", true},
    {"evolve.dt", "the previous stage's", "The time step, of which a stage takes up to 10¹²"},
    {"evolve.order", "the previous stage's, or 4", "2, 4 or 6; with loss, an absorber or damping, 2"},
    {"evolve.scheme", "`\"splitting\"`", "Or `\"predictor-corrector\"`, which is of order 2 and unstable"},
    {"evolve.model", "none", "Keys of `[model]` that change as the stage begins"},
    {"evolve.gas", "none", "The same for `[gas]`"},
    {"evolve.grid", "none", "The same for `[grid]`"},
    {"evolve.noise", "0", "As `initial.noise`, added as the stage begins"},
    {"evolve.seed", "`initial.seed`", "Of that noise"},
    {"output.every", "up to 100 rows a stage", "Time between rows of observables and vortices", true},
    {"output.fields_every", "the last state", "Time between frames, from t = 0", true},
    io::checkpoint_key,
    {"output.fields", "`[\"psi\"]`, with a density for VTK",
     "Any of `\"psi\"`, `\"density\"`, `\"column_x\"` to `\"column_z\"` and `\"momentum_density\"`"},
    {"output.integrals.*", "",
     "A formula in x, y, z, t and `density`, whose integral gets a column; up to 100"},
});

}  // namespace

std::span<const io::Key> keys() {
    return known_keys;
}

}  // namespace undula::gpe
