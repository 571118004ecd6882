// What a run writes about its condensate: rows of tables, frames and warnings.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/listener.hpp"
#include "gpe/condensate.hpp"
#include "io/job.hpp"

namespace undula::gpe {

/// What is written about a state, in the case's units.
struct Record {
    double t = 0;
    Observables observables;
    std::vector<double> integrals;
};

class Recorder {
public:
    Recorder(const Problem& problem, io::Job& job);
    Recorder(const Recorder&) = delete;  // its listeners point at it
    Recorder& operator=(const Recorder&) = delete;

    /// Hands warnings to the job, and notes them for a checkpoint.
    const Listener& listener() const { return listener_; }
    /// The warnings so far.
    void keep(const io::Archive& archive);
    /// Hands the job those that have been loaded.
    void repeat_warnings() const;

    /// Completes what has been measured with the vortices and the integrals.
    Record record(Condensate& condensate, Observables measured);
    std::vector<double> integrals(Condensate& condensate);
    /// As the summary has it.
    Value describe(const Record& record) const;

    void write_rows(const Record& record) const;
    /// Those of the state before `steps`, during which the host looks for its vortices. They are written even
    /// if the steps fail.
    void write_rows_around(Condensate& condensate, Observables measured, const std::function<void()>& steps);

    /// From a copy and while the steps go on, where the job can do that.
    void write_frame(Condensate& condensate) const;
    void write_last_frame(Condensate& condensate) const;

private:
    const Grid& frame_grid() const { return problem_->stages.back().grid; }
    void write_frame_now(Condensate& condensate) const;
    double copy_bytes(const Stage& stage) const;
    io::FrameSource copy_frame(Condensate& condensate) const;
    void warn_once(const std::string& subject, const std::string& warning);

    const Problem* problem_;
    io::Job* job_;
    Listener listener_;
    Listener frame_listener_;  ///< Hears what a frame loses on its way to the last stage's grid.
    std::vector<std::string> warnings_;
    std::vector<std::string> warned_;  ///< The subjects of those that are given once.
};

}  // namespace undula::gpe
