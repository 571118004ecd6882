// A spectrum as its user gets it: the summary, the table and the frames of a spectrogram.
#pragma once

#include "io/job.hpp"
#include "spectrum/estimate.hpp"

namespace undula::spectrum {

/// What is known before any work.
void report_plan(const Problem& problem, Value& summary);
void report_channels(const Problem& problem, const Window& window, std::span<const Moments> moments,
                     const Estimate& estimate, Value& summary);

Table spectrum_table(const Problem& problem, const Window& window, const Estimate& estimate, int threads);
/// The numbers in that table.
double table_size(const Problem& problem);

/// It has no fields unless the method is a spectrogram.
io::FrameLayout frame_layout(const Problem& problem);
void add_frames(const Problem& problem, const Window& window, Index first_segment,
                std::span<const double> powers, io::Job& job);

}  // namespace undula::spectrum
