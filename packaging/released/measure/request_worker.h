// Release 1.0's name.
namespace clscope {
using Runner = RequestWorker;
} // namespace clscope
