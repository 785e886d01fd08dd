#include "command_line.h"

int main(int argc, char** argv) { return cairn::app::command_line(argc, argv); }
