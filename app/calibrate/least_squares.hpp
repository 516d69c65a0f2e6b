#pragma once

#include <functional>
#include <vector>

namespace lutra::calibrate {

struct Residual {
    double error = 0;
    double weight = 1;
};

/// Gives the same number of residuals for any point. It is called from several threads at once.
using ResidualFunction = std::function<std::vector<Residual>(const std::vector<double>&)>;

struct LeastSquaresOptions {
    /// Errors beyond this count less and less (Cauchy's loss), so that a few odd rows do not bend the fit.
    double outlierScale = 1;
    /// The weight of the squared distance from the origin.
    double ridge = 0;
    int mostIterations = 30;
};

/// The point of least loss that Levenberg and Marquardt's method reaches from the origin.
std::vector<double> minimise(const ResidualFunction& residualsAt, int dimensions, const LeastSquaresOptions& options);

} // namespace lutra::calibrate
