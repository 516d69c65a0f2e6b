#include "app/calibrate/least_squares.hpp"

#include "core/base/job.hpp"

#include <cmath>
#include <numeric>

namespace lutra::calibrate {
namespace {

using Vector = std::vector<double>;
using Matrix = std::vector<Vector>;

constexpr double differenceStep = 1e-3;
/// The search ends when a step gains less than this share of the loss.
constexpr double leastGain = 1e-3;
constexpr double mostDamping = 1e3;

double dot(const Vector& a, const Vector& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double lossOf(const std::vector<Residual>& residuals, const Vector& point, const LeastSquaresOptions& options) {
    const double squaredScale = options.outlierScale * options.outlierScale;
    double loss = options.ridge * dot(point, point);
    for (const Residual& residual : residuals) {
        loss += residual.weight * squaredScale * std::log1p(residual.error * residual.error / squaredScale);
    }
    return loss;
}

/// Gaussian elimination; the matrix is positive definite, so it needs no pivoting.
Vector solve(Matrix matrix, Vector right) {
    const std::size_t size = right.size();
    for (std::size_t pivot = 0; pivot < size; ++pivot) {
        for (std::size_t row = 0; row < size; ++row) {
            const double factor = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];
            for (std::size_t column = pivot; column < size; ++column) {
                matrix[row][column] -= factor * matrix[pivot][column];
            }
            right[row] -= factor * right[pivot];
        }
    }
    for (std::size_t row = 0; row < size; ++row) {
        right[row] /= matrix[row][row];
    }
    return right;
}

struct NormalEquations {
    Matrix curvature;
    Vector gradient;
};

NormalEquations linearise(const ResidualFunction& residualsAt, const Vector& point,
                          const LeastSquaresOptions& options) {
    const std::vector<Residual> residuals = residualsAt(point);
    Vector scales;
    Vector errors;
    for (const Residual& residual : residuals) {
        scales.push_back(std::sqrt(residual.weight / (1 + std::pow(residual.error / options.outlierScale, 2))));
        errors.push_back(scales.back() * residual.error);
    }
    Matrix slopes(point.size());
    parallelFor(point.size(), Job{}, [&](std::size_t axis, int) {
        Vector moved = point;
        moved[axis] += differenceStep;
        const std::vector<Residual> after = residualsAt(moved);
        for (std::size_t i = 0; i < after.size(); ++i) {
            slopes[axis].push_back(scales[i] * (after[i].error - residuals[i].error) / differenceStep);
        }
    });
    NormalEquations equations{.curvature = Matrix(point.size(), Vector(point.size()))};
    for (std::size_t row = 0; row < point.size(); ++row) {
        for (std::size_t column = 0; column <= row; ++column) {
            equations.curvature[row][column] = equations.curvature[column][row] = dot(slopes[row], slopes[column]);
        }
        equations.curvature[row][row] += options.ridge;
        equations.gradient.push_back(dot(slopes[row], errors) + options.ridge * point[row]);
    }
    return equations;
}

Vector stepFrom(Vector point, NormalEquations equations, double damping) {
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
        equations.curvature[axis][axis] += damping * equations.curvature[axis][axis] + 1e-12;
    }
    const Vector step = solve(std::move(equations.curvature), std::move(equations.gradient));
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
        point[axis] -= step[axis];
    }
    return point;
}

} // namespace

Vector minimise(const ResidualFunction& residualsAt, int dimensions, const LeastSquaresOptions& options) {
    Vector point(dimensions);
    double loss = lossOf(residualsAt(point), point, options);
    double damping = 0.01;
    for (int iteration = 0; iteration < options.mostIterations; ++iteration) {
        const NormalEquations equations = linearise(residualsAt, point, options);
        const double before = loss;
        while (loss == before && damping < mostDamping) {
            const Vector candidate = stepFrom(point, equations, damping);
            const double candidateLoss = lossOf(residualsAt(candidate), candidate, options);
            damping *= candidateLoss < loss ? 0.3 : 10;
            if (candidateLoss < loss) {
                point = candidate;
                loss = candidateLoss;
            }
        }
        if (before - loss <= leastGain * before) {
            break;
        }
    }
    return point;
}

} // namespace lutra::calibrate
