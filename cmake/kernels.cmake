# slabvox_add_kernels(TARGET SOURCE [DEPENDENCY...]) compiles SOURCE, a C file of kernels, once for
# each instruction set and once as CUDA, and adds the objects to TARGET. One for each folder
# and target. See hashcore/kernel.h.

set(kernel_targets baseline)
set(kernel_flags_baseline "")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND kernel_targets avx2 avx512)
  set(kernel_flags_avx2 -mavx2 -mbmi -mbmi2 -mpopcnt)
  set(kernel_flags_avx512 ${kernel_flags_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl
      -mprefer-vector-width=512)
endif()

# Under a sanitizer nothing is widened anyway, and -O3 or forced inlining would take minutes.
# The three checks of pointers would double the time, and AddressSanitizer sees where those lead.
if(SLABVOX_SANITIZE)
  set(kernel_optimisation -O2 -g1 -Dalways_inline=unused
      -fno-sanitize=null,object-size,pointer-overflow)
else()
  set(kernel_optimisation $<$<NOT:$<CONFIG:Debug>>:-O3>)
endif()

set(SLABVOX_UNOPTIMISED "" CACHE STRING
    "Instruction sets whose kernels are built quickly and run slowly, such as baseline;avx2")
mark_as_advanced(SLABVOX_UNOPTIMISED)

# gcc would turn short loops into calls, and copy the code behind a choice into both of its sides,
# which SIMD then runs both of.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  set(kernel_gcc_flags -fno-tree-loop-distribute-patterns -fno-thread-jumps)
endif()

function(slabvox_add_kernels target source)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  set(objects ${target}_${folder})
  set(variants ${kernel_targets})
  foreach(name IN LISTS kernel_targets)
    add_library(${objects}_${name} OBJECT ${source})
    target_compile_options(${objects}_${name} PRIVATE ${kernel_flags_${name}} -fno-trapping-math
                           -fno-math-errno ${kernel_optimisation}
                           ${kernel_gcc_flags})
    if(name IN_LIST SLABVOX_UNOPTIMISED)
      target_compile_options(${objects}_${name} PRIVATE -O0)
    endif()
  endforeach()
  if(SLABVOX_HAS_CUDA)
    set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${objects}_kernels.cu)
    file(RELATIVE_PATH included ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${source})
    file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${included}\"\n")
    add_library(${objects}_cuda OBJECT ${wrapper})
    list(APPEND variants cuda)
  endif()
  foreach(name IN LISTS variants)
    target_compile_definitions(${objects}_${name} PRIVATE HC_TARGET=${name})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}_${name}>)
    if(ARGN)
      add_dependencies(${objects}_${name} ${ARGN})
    endif()
  endforeach()
endfunction()
