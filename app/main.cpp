#include "app/cli/command.h"

int main(int argc, char** argv) { return drover::runCommandLine({argv, argv + argc}); }
