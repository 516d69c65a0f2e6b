#include "app/window/config_controller.hpp"

#include "app/window/commands.hpp"
#include "app/window/document.hpp"
#include "app/window/output_prompt.hpp"
#include "app/window/prompts.hpp"
#include "app/window/shell.hpp"
#include "core/base/files.hpp"
#include "core/workbench/firmware.hpp"
#include "core/workbench/qonnx_export.hpp"
#include "widgets/theme/labels.hpp"

namespace lutra {
namespace {

QString configFilter() {
    return ConfigController::tr("Configs (*.json *.yml *.yaml);;All files (*)");
}

} // namespace

ConfigController::ConfigController(Shell& shell) : QObject(&shell), shell_(shell) {
    shell.watch(comparing_, tr("Comparing with hls4ml"));
    connect(&comparing_, &JobRunner::failed, &shell, &Shell::showError);
    const auto choose = [this] {
        if (const auto file = shell_.prompts().fileToOpen(&shell_, tr("Import a Design"), configFilter());
            !file.empty()) {
            load(file);
        }
    };
    shell.addCommand(makeCommand(this, "importConfig", tr("&Design from a Lutra or hls4ml Config…"), choose),
                     Shell::Menu::Import);
    shell.addCommand(
        makeCommand(this, "exportConfig", tr("Design as a &Lutra Config…"), [this] { save(Reader::Lutra); }),
        Shell::Menu::Export);
    shell.addCommand(makeCommand(this, "exportFirmware4mlConfig", tr("Design as an hls&4ml Config…"),
                                 [this] { save(Reader::Hls4ml); }),
                     Shell::Menu::Export);
    shell.addCommand(
        makeCommand(this, "exportQonnx", tr("Design as a &QONNX Model…"), [this] { saveQonnx(QonnxEnding::Tables); }),
        Shell::Menu::Export);
    shell.addCommand(makeCommand(this, "exportQonnxForHls4ml", tr("Design as a QONN&X Model for hls4ml…"),
                                 [this] { saveQonnx(QonnxEnding::Operator); }),
                     Shell::Menu::Export);
    shell.watch(writing_, tr("Writing QONNX"));
    connect(&writing_, &JobRunner::failed, &shell, &Shell::showError);
}

void ConfigController::saveQonnx(QonnxEnding ending) {
    const std::filesystem::path file =
        askForOutput(shell_, tr("Export as QONNX"), tr("ONNX models (*.onnx);;All files (*)"), "design.onnx");
    if (!file.empty()) {
        writing_.start(
            [bench = shell_.document().bench(), file, ending](const Job&) { return exportQonnx(bench, file, ending); },
            [this](const Notices& notices) { shell_.showNotices(notices); });
    }
}

void ConfigController::load(const std::filesystem::path& file) {
    Document& document = shell_.document();
    try {
        const LoadedConfig config = readConfig(file, document.model());
        document.setDesign(config.design, tr("Import %1").arg(pathToQString(file.filename())));
        shell_.showNotices(config.notices);
    } catch (const Error& error) {
        shell_.showError(toQString(error.what()));
    }
}

void ConfigController::save(Reader reader) {
    const std::filesystem::path file = askForOutput(shell_, tr("Export the Design"), configFilter(),
                                                    reader == Reader::Lutra ? "design.json" : "hls4ml_config.yml");
    if (file.empty()) {
        return;
    }
    const Document& document = shell_.document();
    try {
        if (reader == Reader::Lutra) {
            writeFileAtomically(file, toConfigText(document.design(), syntaxOf(file)));
        } else {
            const Hls4mlConfig config = toHls4mlConfig(document.model(), document.design(), syntaxOf(file));
            if (config.text.empty()) {
                throw Error(config.warnings.front());
            }
            writeFileAtomically(file, config.text);
            comparing_.start(
                [bench = document.bench()](const Job& job) { return hls4mlConfigOf(bench, ConfigSyntax::Json, job); },
                [this](const Hls4mlConfig& compared) { shell_.showNotices(compared.warnings); });
        }
    } catch (const Error& error) {
        shell_.showError(toQString(error.what()));
    }
}

} // namespace lutra
