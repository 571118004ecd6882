// Lines of a length that only cuFFT transforms.
//
// The values live in device memory, one thread to each, and the program's kernel is launched once
// for every stretch between two transforms. Each launch runs the whole program but acts only in its
// own stretch. The host learns which transforms go in between by running the program with no stretch.
#pragma once

#include "fft/lines.hpp"

namespace undula::fft {

/// Some of a pass's lines, and the memory that holds each slot's values for them.
template <class Real>
struct Batch {
    Complex<Real>* values;
    Index first_line;
    Index lines;
    bool contiguous;  ///< Whether a line's values are neighbours here, as they are in the fields.
};

struct IgnoreTransforms {
    UNDULA_HD void operator()(int /*slot*/, Direction /*direction*/) const {}
};

template <class Real, class OnTransform = IgnoreTransforms>
class StagedLine {
    using Value = Complex<Real>;

public:
    struct Values {
        int slot;
    };
    using Reals = LineView<const Real>;

    /// Acts in no stretch, and reports each transform.
    UNDULA_HD explicit StagedLine(const OnTransform& on_transform) : on_transform_(on_transform) {}

    /// Acts in one stretch on one element of the batch, if there is such an element.
    UNDULA_HD StagedLine(const Lines& lines, const Batch<Real>& batch, Index element, int stretch)
        : length_(lines.length), slot_size_(batch.lines * lines.length) {
        const Index line = batch.first_line + (batch.contiguous ? element / length_ : element % batch.lines);
        if (element >= slot_size_ || line >= Index{lines.majors} * lines.minors) return;
        const int minor = lines.first_minor + static_cast<int>(line % lines.minors);
        site_ = {.along = static_cast<int>(batch.contiguous ? element % length_ : element / batch.lines),
                 .major = lines.first_major + static_cast<int>(line / lines.minors),
                 .minor = static_cast<Real>(minor),
                 .first_minor = minor,
                 .last_minor = minor};
        value_ = batch.values + element;
        transforms_to_go_ = stretch;
    }

    UNDULA_HD Values values(int slot) const { return {slot}; }
    UNDULA_HD void park(int /*slot*/, Values /*a*/) const {}
    UNDULA_HD Values parked(int slot) const { return {slot}; }
    UNDULA_HD Values resume(int slot) const { return {slot}; }
    UNDULA_HD Reals read(const Reals& from) const { return from; }

    template <class T>
    UNDULA_HD void load(Values a, const LineView<T>& from) const {
        if (acts()) element(a) = here(from);
    }
    template <class T>
    UNDULA_HD void store(const LineView<T>& to, Values a) const {
        if (acts()) assign(here(to), element(a));
    }
    template <class F, class... Arrays>
    UNDULA_HD void each_point(const F& f, const Arrays&... arrays) const {
        if (acts()) f(site_, element(arrays)...);
    }

    // Modes lie in memory as points do.
    template <class T>
    UNDULA_HD void load_modes(Values a, const LineView<T>& from) const {
        load(a, from);
    }
    template <class T>
    UNDULA_HD void store_modes(const LineView<T>& to, Values a) const {
        store(to, a);
    }
    template <class F, class... Arrays>
    UNDULA_HD void each_mode(const F& f, const Arrays&... arrays) const {
        each_point(f, arrays...);
    }

    UNDULA_HD void forward(Values a) { transform(a, Direction::forward); }
    UNDULA_HD void inverse(Values a) { transform(a, Direction::inverse); }

    template <class F>
    UNDULA_HD void filter(Values a, bool /*by_line*/, const F& f) {
        forward(a);
        if (acts()) element(a) = element(a) * filter_factor(f, site_, length_);
        inverse(a);
    }

private:
    UNDULA_HD bool acts() const { return transforms_to_go_ == 0; }

    UNDULA_HD void transform(Values a, Direction direction) {
        on_transform_(a.slot, direction);
        --transforms_to_go_;
    }

    template <class T>
    UNDULA_HD T& here(const LineView<T>& view) const {
        return view.line(site_.major, site_.first_minor)[site_.along * view.stride.along];
    }
    UNDULA_HD Value& element(Values a) const { return value_[a.slot * slot_size_]; }
    UNDULA_HD Real element(const Reals& view) const { return view.data ? here(view) : 0; }

    OnTransform on_transform_{};
    int transforms_to_go_ = -1;
    int length_ = 0;
    Index slot_size_ = 0;
    Site<Real> site_{};
    Value* value_ = nullptr;
};

}  // namespace undula::fft
