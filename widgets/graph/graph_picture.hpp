#pragma once

class QString;

namespace lutra {

struct GraphScene;

/// Writes the whole graph in full detail, with its legend and without the selection, as PNG, SVG or PDF by the
/// path's suffix. Throws an Error that names the file.
void saveGraphPicture(const GraphScene& scene, const QString& path);

} // namespace lutra
