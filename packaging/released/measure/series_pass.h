// Release 1.0's name.
namespace clscope {
using Sweeper = SeriesPass;
} // namespace clscope
