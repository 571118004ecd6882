// What a run writes about its condensate: rows of tables, and frames.
#pragma once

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
    /// `listener` hears what a frame loses on its way to the last stage's grid.
    Recorder(const Problem& problem, io::Job& job, Listener listener);

    /// As the summary has it.
    Value describe(const Record& record) const;
    void write_rows(const Record& record) const;
    /// From a copy and while the steps go on, where the job can do that.
    void write_frame(Condensate& condensate) const;
    void write_last_frame(Condensate& condensate) const;

private:
    const Grid& frame_grid() const { return problem_->stages.back().grid; }
    void write_frame_now(Condensate& condensate) const;
    double copy_bytes(const Stage& stage) const;
    io::FrameSource copy_frame(Condensate& condensate) const;

    const Problem* problem_;
    io::Job* job_;
    Listener listener_;
};

}  // namespace undula::gpe
