// Release 1.0's name.
namespace clscope {
using Bench = DeviceBench;
} // namespace clscope
