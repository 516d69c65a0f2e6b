#include "app/calibrate/commands.hpp"

#include <iostream>

int main(int argc, char** argv) {
    return lutra::calibrate::run({argv + 1, argv + argc}, std::cout, std::cerr);
}
