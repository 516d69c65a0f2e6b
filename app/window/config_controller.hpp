#pragma once

#include "app/window/job_runner.hpp"

#include <filesystem>

namespace lutra {

class Shell;
enum class QonnxEnding;

/// Loads the design from a config file, and saves it as Lutra's or hls4ml's.
class ConfigController : public QObject {
    Q_OBJECT

public:
    explicit ConfigController(Shell& shell);

    void load(const std::filesystem::path& file);

private:
    enum class Reader { Lutra, Hls4ml };

    void save(Reader reader);
    void saveQonnx(QonnxEnding ending);

    Shell& shell_;
    /// Works out where hls4ml will differ, and what that costs on the data.
    JobRunner writing_;
    JobRunner comparing_{JobRunner::Priority::Background};
};

} // namespace lutra
