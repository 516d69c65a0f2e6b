# One library a stage. A stage uses only those listed before it.

lutra_library(base base USES fmt::fmt Threads::Threads)
lutra_embed(lutra_base hls/* estimator/* parts/* icons/*)

lutra_library(number number USES lutra_base)

lutra_library(model model USES lutra_number)

lutra_library(containers containers USES lutra_base nlohmann_json::nlohmann_json PRIVATE HDF5::HDF5 PkgConfig::libzip)

lutra_library(keras keras USES lutra_model PRIVATE lutra_containers)

lutra_library(onnx onnx USES lutra_model PRIVATE onnx_proto)

lutra_library(import import USES lutra_model PRIVATE lutra_containers lutra_keras lutra_onnx)

lutra_library(data data USES lutra_model PRIVATE lutra_containers)

lutra_library(design design USES lutra_model)

lutra_library(program program USES lutra_design)

lutra_library(lower lower USES lutra_program)

lutra_library(block block USES lutra_program lutra_data PRIVATE hwy::hwy)

lutra_library(reference reference USES lutra_block PRIVATE hwy::hwy)

lutra_library(emulator emulator USES lutra_block PRIVATE hwy::hwy)

lutra_library(metrics metrics USES lutra_data)

lutra_library(schedule schedule USES lutra_program)

lutra_library(config config USES lutra_lower lutra_schedule PRIVATE lutra_containers lutra_data yaml-cpp)

lutra_library(reports reports USES lutra_base PRIVATE pugixml::pugixml)

lutra_library(estimate estimate USES lutra_schedule lutra_reports PRIVATE lutra_containers)

lutra_library(evaluation evaluation USES lutra_lower lutra_reference lutra_emulator lutra_metrics lutra_estimate)

lutra_library(diagnosis diagnosis USES lutra_evaluation PRIVATE hwy::hwy)

lutra_library(hls hls USES lutra_evaluation lutra_config)

lutra_library(store store USES lutra_evaluation lutra_config lutra_import PRIVATE lutra_containers SQLite::SQLite3)

lutra_library(explore explore USES lutra_diagnosis lutra_store PRIVATE lutra_containers)

lutra_library(cluster cluster USES lutra_explore lutra_hls PRIVATE lutra_containers)
