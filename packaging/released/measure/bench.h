// Release 1.0's names.
namespace clscope {
using Bench = DeviceBench;
using Workshop = TrialResources;
} // namespace clscope
