// Release 1.0's name.
namespace clscope {
using Lab = BenchRegistry;
} // namespace clscope
