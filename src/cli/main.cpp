// The entry point of the `aicsim` program. Its exit status is the command's Status.
#include "cli/commands.h"

int main(int argc, char** argv) {
  return static_cast<int>(aicsim::cli::execute_command_line({argv + 1, argv + argc}));
}
