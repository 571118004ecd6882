// A pass applies one small program to every line of a grid along one axis, so that several
// transforms and the arithmetic between them cost one trip through memory.
//
// A program is a struct of plain values, with
//
//     using Real = ...;
//     static constexpr int slots = ...;            // how many arrays of values it holds at once
//     static constexpr int parked = ...;           // optional: how many of them it parks
//     static constexpr const char* header = ...;   // where NVRTC finds it
//     template <class Line> UNDULA_HD void operator()(Line& line) const;
//
// It is written once against these members of `line`, and takes the same branches on every line:
//
//     values(slot)                      an array of complex values, one for each point
//     park(slot, a), resume(slot)       set one of the first slots aside, and take it up again; a GPU then
//                                       needs no registers for it, so a loop can go through many
//     parked(slot)                      such a slot, for each_point
//     load(a, view), store(view, a)     from and to a field; a real view stores the real parts
//     load_modes, store_modes           the same for values that are a spectrum
//     read(view)                        a real field's values, or zeros for a null view; one at a time
//     forward(a), inverse(a)            transforms in place, not normalised
//     each_point(f, a...)               f(Site, values...) at every point
//     each_mode(f, a...)                f(Site, values...) at every mode of a spectrum
//     filter(a, by_line, f)             forward, times f(Mode)/length, inverse; `by_line` says whether
//                                       f reads Mode::minor, without which it is shared among lines
//
// Three kinds of line provide them: Strip (CPU), FusedLine (GPU) and StagedLine (GPU with cuFFT).
#pragma once

#include "core/complex.hpp"

namespace undula::fft {

enum class Direction : signed char { forward = -1, inverse = 1 };

/// Something for each axis of a pass: the lines' own, and the two across them. Lines that differ in
/// the minor index are neighbours in memory, and are worked on side by side.
template <class T>
struct Across {
    T along;
    T major;
    T minor;
};

/// The lines of one pass. Indices across them are global, so they may cover just a part of a grid.
struct Lines {
    int length;
    int first_major;
    int majors;
    int first_minor;
    int minors;
};

/// A field as a pass sees it. The stride along the lines is 1, or else the minor stride is.
template <class T>
struct LineView {
    T* data = nullptr;
    Across<Index> stride = {};

    UNDULA_HD T* line(int major, int minor) const {
        return data + major * stride.major + minor * stride.minor;
    }
};

/// Where a value stands. `V` holds one number for each of the lines that are worked on as one.
template <class V>
struct Site {
    int along;  ///< The index of the point, or of the mode from 0 to length - 1.
    int major;
    V minor;
    int first_minor;
    int last_minor;

    /// `f(minor)` for each of those lines.
    template <class F>
    UNDULA_HD V gather(const F& f) const {
        if constexpr (Lanes<V>::count == 1) {
            return f(first_minor);
        } else {
            V values{};
            UNDULA_UNROLL
            for (int lane = 0; lane < Lanes<V>::count; ++lane) {
                values[lane] = f(first_minor + lane < last_minor ? first_minor + lane : last_minor);
            }
            return values;
        }
    }
};

/// A Fourier mode exp(2 pi i number j/length), as a filter sees it.
template <class V>
struct Mode {
    V number;
    V odd_number;  ///< 0 at the Nyquist mode, which has no sign; for odd derivatives.
    int major;
    V minor;
};

/// The number of the mode at `index`, from -length/2 up to (length - 1)/2.
UNDULA_HD constexpr int mode_number(int index, int length) {
    return 2 * index < length ? index : index - length;
}

UNDULA_HD constexpr int odd_mode_number(int index, int length) {
    return 2 * index == length ? 0 : mode_number(index, length);
}

/// `f` of the mode at a site, divided by the length.
template <class V, class F>
UNDULA_HD Complex<V> filter_factor(const F& f, const Site<V>& at, int length) {
    using Real = RealOf<V>;
    const Mode<V> mode{.number = broadcast<V>(static_cast<Real>(mode_number(at.along, length))),
                       .odd_number = broadcast<V>(static_cast<Real>(odd_mode_number(at.along, length))),
                       .major = at.major,
                       .minor = at.minor};
    return scaled(f(mode), Real{1} / static_cast<Real>(length));
}

template <class Program>
UNDULA_HD constexpr int parked_slots() {
    if constexpr (requires { Program::parked; }) {
        return Program::parked;
    } else {
        return 0;
    }
}

/// A store to a real field takes the real part.
template <class Real>
UNDULA_HD void assign(Complex<Real>& to, const Complex<Real>& value) {
    to = value;
}

template <class Real>
UNDULA_HD void assign(Real& to, const Complex<Real>& value) {
    to = value.re;
}

}  // namespace undula::fft
