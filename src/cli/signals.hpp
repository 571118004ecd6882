// The program's signals. Their handlers only raise flags.
#pragma once

namespace undula::cli {

/// SIGINT and SIGTERM ask the run to stop and keep its state, and SIGUSR1 asks for a checkpoint. A second
/// SIGINT ends the program at once. A second SIGTERM does not, since launchers pass on what they too were
/// sent.
void catch_signals();

bool is_asked_to_stop();
/// True once for each time that it was asked.
bool take_checkpoint_request();

}  // namespace undula::cli
