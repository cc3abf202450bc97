// Cards that cannot be tried, as made-up sysfs trees and properties.
#include "support.h"

#include "analysis/advice.h"
#include "analysis/link_findings.h"
#include "device/simulated_links.h"
#include "model/formatted.h"
#include "system/host.h"
#include "system/interrupts.h"
#include "system/pci.h"
#include "system/pinned_threads.h"

#include <barrier>
#include <set>
#include <thread>

using namespace clscope;

class HardwareTest : public QObject {
    Q_OBJECT
    std::optional<TemporaryFolder> root;

    struct Node {
        const char* vendor;
        const char* device;
        const char* link; ///< "SPEED WIDTH" now, and at most
        const char* most;
    };

    /// From the root port down to the GPU.
    Properties cardBehind(const std::vector<Node>& chain)
    {
        root.emplace();
        auto folder = root->path() + "/sys/devices/pci0000:00";
        for (const auto& node : chain) {
            std::filesystem::create_directories(folder += "/0000:0" + std::to_string(&node - chain.data()) + ":00.0");
            for (const auto& [name, text] : Environment{{"vendor", node.vendor},
                                                        {"device", node.device},
                                                        {"class", "0x030000"},
                                                        {"current_link_speed", words(node.link)[0] + " GT/s PCIe"},
                                                        {"current_link_width", words(node.link)[1]},
                                                        {"max_link_speed", words(node.most)[0] + " GT/s PCIe"},
                                                        {"max_link_width", words(node.most)[1]}})
                saveFile(folder + "/" + name, text + "\n");
        }
        std::filesystem::create_directories(folder + "/drm/renderD128");
        std::filesystem::create_directory_symlink("amdgpu", folder + "/driver");
        std::filesystem::create_directories(root->path() + "/sys/bus/pci/devices");
        std::filesystem::create_directory_symlink(folder, root->path() + "/sys/bus/pci/devices/gpu");
        return pciProperties("gpu", root->path() + "/sys/bus/pci/devices");
    }

    /// Pinned uploads reach 50 GB/s divided by the slowdown.
    static std::string findingsFor(const Properties& properties, double slowdown, const Numbers& underLoad = {})
    {
        auto run = *SimulatedLinks()(slowdown);
        run.devices[0].properties = properties;
        run.series[1].points.back().metrics = underLoad;
        const auto findings = linkFindings(run, run.devices[0]);
        return join(mapped(findings, [](const Paragraph& one) { return (one.warning ? "! " : "") + one.text; }), " ");
    }

private Q_SLOTS:
    void anArcsLinkIsTheOneAboveItsSwitch()
    {
        const auto arc = cardBehind({{"0x8086", "0x460d", "16.0 16", "32.0 16"},
                                     {"0x8086", "0x4fa0", "16.0 16", "16.0 16"},
                                     {"0x8086", "0x4fa4", "2.5 1", "2.5 1"},
                                     {"0x8086", "0x56a0", "2.5 1", "2.5 1"}});
        QCOMPARE(findingsFor(arc, 2),
                 "The fastest transfer, 24.9 GB/s, is 79% of the 31.5 GB/s that the PCIe link can carry.");
        VERIFY_CONTAINS(findingsFor(cardBehind({{"0x8086", "0x56a0", "2.5 1", "2.5 1"}}), 2), "unknown");
    }

    void aRadeonIsJudgedUnderLoadAndByItsSlot()
    {
        const auto radeon = cardBehind({{"0x1022", "0x1483", "2.5 16", "8.0 16"},
                                        {"0x1002", "0x1478", "2.5 16", "16.0 16"},
                                        {"0x1002", "0x1479", "16.0 16", "16.0 16"},
                                        {"0x1002", "0x744c", "16.0 16", "16.0 16"}});
        const auto healthy = findingsFor(radeon, 4, {{linkSpeedMetric, 8}, {linkWidthMetric, 16}});
        VERIFY_CONTAINS(healthy, "79% of the 15.8 GB/s");
        VERIFY_CONTAINS(healthy, ". The slot allows 8.0 GT/s ×16");
        VERIFY_CONTAINS(findingsFor(radeon, 16, {{linkSpeedMetric, 8}, {linkWidthMetric, 4}}),
                        "! Under load the PCIe link ran at 8.0 GT/s ×4");
        VERIFY_CONTAINS(findingsFor(radeon, 50), "under load is unknown");

        const auto advice = adviceForGpus(root->path()).at(0);
        VERIFY_CONTAINS(advice, "RUSTICL_ENABLE=radeonsi");
        VERIFY_CONTAINS(advice, "cannot open /dev/dri/renderD128: join the render group");
    }

    void anApuSharesMemoryWhateverItsDriverSays()
    {
        auto apu = cardBehind({{"0x1022", "0x14eb", "16.0 16", "16.0 16"}, {"0x1002", "0x15bf", "16.0 16", "16.0 16"}});
        for (const std::string name :
             {"gfx1103", "gfx90c:xnack-", "AMD Radeon Graphics (radeonsi, raphael_mendocino, LLVM 19.1.7)"}) {
            apu["CL_DEVICE_NAME"] = name;
            QVERIFY(sharesHostMemory(apu));
            QCOMPARE(findingsFor(apu, 2), "");
        }
        apu["CL_DEVICE_NAME"] = std::string("gfx1100");
        apu["CL_DEVICE_BOARD_NAME_AMD"] = std::string("Radeon RX 7900 XTX");
        QVERIFY(!sharesHostMemory(apu));
        QCOMPARE(nameForPeople(apu), "Radeon RX 7900 XTX (gfx1100)");
    }

    void memoryThatStaysOnTheHostIsNoUpload()
    {
        auto run = *SimulatedLinks()();
        run.series[1].notes = {{note::hostResident, "It stays."}};
        QCOMPARE(rankRoutes(run, "0:0", {64 * MiB}).size(), 1U);
        VERIFY_CONTAINS(plainText(adviceOn(run, {64 * MiB})), "\"pinned, direct\" is passed over. It stays.");
    }

    void onlyACardsBusyInterruptsCount()
    {
        root.emplace();
        for (const auto& [number, counts, processor] :
             {std::tuple("40", "0,900,0", "1"), {"41", "3,0,0", "0"}, {"42", "0,200,200", "2"}})
            for (const auto& [file, text] :
                 Environment{{formatted("sys/bus/pci/devices/card/msi_irqs/{}", number), "msix"},
                             {formatted("sys/kernel/irq/{}/per_cpu_count", number), counts},
                             {formatted("proc/irq/{}/effective_affinity_list", number), processor}}) {
                const auto path = std::filesystem::path(root->path()) / file;
                std::filesystem::create_directories(path.parent_path());
                saveFile(path, text + "\n");
            }
        const auto processors = interruptProcessors("card", root->path());
        QCOMPARE(std::set(processors.begin(), processors.end()), (std::set{1U, 2U}));
        QVERIFY(interruptProcessors("other", root->path()).empty());
    }

    void threadsThatAreMadeInARowGetAProcessorEach()
    {
        const unsigned processors = allowedProcessors();
        std::barrier step(processors + 1);
        std::vector<int> places(processors);
        std::vector<unsigned> during(processors), after(processors), ofChildren(processors);
        std::vector<std::jthread> workers;
        for (unsigned i = 0; i < processors; ++i)
            workers.emplace_back([&, i] {
                step.arrive_and_wait();
                during[i] = allowedProcessors();
                places[i] = ::sched_getcpu();
                std::thread([&] {
                    step.arrive_and_wait(), step.arrive_and_wait();
                    ofChildren[i] = allowedProcessors();
                }).join();
                after[i] = allowedProcessors();
            });
        unsigned ofTheCaller = 0;
        {
            const PinnedThreads pinned(Pinning::OneEach);
            step.arrive_and_wait(), step.arrive_and_wait();
            ofTheCaller = allowedProcessors();
        }
        step.arrive_and_wait();
        workers.clear();
        QCOMPARE(ofTheCaller, processors);
        QCOMPARE(during, std::vector(processors, 1U));
        QCOMPARE(std::set(places.begin(), places.end()).size(), processors);
        QCOMPARE(after, std::vector(processors, processors));
        QCOMPARE(ofChildren, after);
    }

    void threadsCanBeKeptOffTheCallersProcessor()
    {
        const unsigned processors = allowedProcessors();
        std::barrier step(2);
        unsigned ofTheWorker = 0, ofTheCaller = 0;
        int workers = 0, callers = 0;
        std::jthread worker([&] {
            step.arrive_and_wait();
            ofTheWorker = allowedProcessors();
            workers = ::sched_getcpu();
        });
        {
            const PinnedThreads pinned(Pinning::AwayFromCaller);
            step.arrive_and_wait();
            worker.join();
            ofTheCaller = allowedProcessors();
            callers = ::sched_getcpu();
        }
        QCOMPARE(ofTheCaller, 1U);
        QCOMPARE(ofTheWorker, std::max(1U, processors - 1));
        QCOMPARE(workers == callers, processors == 1);
        QCOMPARE(allowedProcessors(), processors);
    }

    void onlyNodesWithAUsableProcessorCount()
    {
        root.emplace();
        for (const auto& folder : {"node2/cpu" + std::to_string(::sched_getcpu()), std::string("node0/cpu1023"),
                                   std::string("node1/cpumap")})
            std::filesystem::create_directories(root->path() + "/" + folder);
        QCOMPARE(mapped(numaNodes(root->path()), &NumaNode::number), std::vector{2U});
    }
};

REGISTER_TEST(HardwareTest)
#include "test_hardware.moc"
