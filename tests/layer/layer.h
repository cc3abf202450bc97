// An OpenCL layer for the tests. CLSCOPE_LAYER says what it does, as words such as "drop=write every=3".
// It appends a line to the file CLSCOPE_LAYER_LOG for each fault, so that a test can prove that its fault happened.
#pragma once

#include <CL/cl_layer.h>

#include <string>

namespace layer {

extern cl_icd_dispatch below;

/// Empty if the word is not there.
std::string setting(const std::string& name);
double number(const std::string& name, double otherwise = 0);
void record(const std::string& what);

void installFaults(cl_icd_dispatch& table);
void installStrictSvm(cl_icd_dispatch& table);
void installTally(cl_icd_dispatch& table);
void installUsm(cl_icd_dispatch& table);
void installCensus(cl_icd_dispatch& table);

} // namespace layer
