clscope_library(model PUBLIC fmt::fmt PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_compile_definitions(clscope_model PRIVATE CLSCOPE_VERSION="${PROJECT_VERSION}")
