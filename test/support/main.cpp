#define CATCH_CONFIG_RUNNER
#include "support/catch.h"

// The frames of a program that exits or meets a fault are abandoned, with what they own.
extern "C" const char* __lsan_default_suppressions() { return "leak:aicsim::HostThread::run"; }

int main(int argc, char** argv) { return Catch::Session().run(argc, argv); }
