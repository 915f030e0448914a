target_compile_definitions(${target} PRIVATE HLC_SINGLE_THREAD=)
