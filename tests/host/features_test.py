"""An object that was made in many parts links and runs as the whole module's does."""

import platform
import shutil
import unittest

from support import MANY, PROGRAMS, Case

ON_X86 = unittest.skipUnless(platform.machine() == "x86_64", "its assembly is for x86")
STRONG = "int replaced(void) { return 2; } const int replaced_value = 3;"


class Features(Case):
    def assert_like_serial(self, source, *others, driver="clang"):
        for level in "-O0", "-O2":
            peer, own = self.emit_serially(source, level), self.emit(source, level, MANY)
            self.assertGreater(self.output("llvm-readelf", "--symbols", own).count(" FILE "), 3)
            expected = self.link_and_run(peer, *others, driver=driver)
            for linker in "bfd", "lld":
                self.assertEqual(self.link_and_run(own, *others, f"-fuse-ld={linker}",
                                                   driver=driver), expected)
            self.assertEqual(self.exports(own, "--no-weak"), self.exports(peer, "--no-weak"))
        return expected

    @ON_X86
    def test_every_kind_of_symbol(self):
        printed = self.assert_like_serial(self.import_source(PROGRAMS / "linkage.c"),
                                          self.put("strong.c", STRONG))
        self.assertRegex(printed, r"(?s)^second\nthird\nfourth 12\nfifth\n16 42 .*1 1 one\n"
                                  r".* 23 22\n1 2 3 4 last")

    def test_a_local_function_with_a_library_name(self):
        source = self.import_source(self.put("floor.c", """int printf(const char *, ...);
            __attribute__((noinline)) static double floor(double x) { return x + 2; }
            double one(void) { return floor(2.5); }
            double other(void) { return floor(3.5); }
            int main() { printf("%g %g", one(), other()); }"""))
        self.assertEqual(self.link_and_run(self.emit(source, "-O0", MANY)), "4.5 5.5")

    def test_comdats(self):
        printed = self.assert_like_serial(self.import_source(PROGRAMS / "comdats.cpp"),
                                          driver="clang++")
        self.assertEqual((printed.count("first"), printed.count("caught")), (1, 1))

    @ON_X86
    def test_the_bytes_do_not_depend_on_the_schedule(self):
        source = self.import_source(PROGRAMS / "linkage.c", "-g")
        expected = self.read(self.emit(source, MANY, "-j1"))
        for flags in (["-j7"], ["-j3", "--sched=fifo", "--sched-seed=4"],
                      ["--mlir-disable-threading"]):
            self.assertEqual(self.read(self.emit(source, MANY, *flags)), expected)

    @ON_X86
    def test_debug_info_is_valid_and_names_the_same_lines(self):
        source, lines = self.import_source(PROGRAMS / "linkage.c", "-g"), []
        for name in self.emit_serially(source, "-O2"), self.emit(source, MANY):
            self.output("llvm-dwarfdump", "--verify", "--quiet", name)
            self.link_and_run(name)
            lines.append(self.output("llvm-symbolizer", "-e", "program", "count", "jump", "target"))
            variables = self.output("llvm-dwarfdump", "--name=counter", "program")
            self.assertEqual(variables.count("DW_AT_location"), 1)
        self.assertIn("linkage.c", lines[0])
        self.assertEqual(lines[1], lines[0])

    def test_two_objects_may_have_the_same_private_symbols(self):
        objects = []
        for name, start in ("a", 10), ("b", 20):
            source = self.import_source(self.put(f"{name}.c", f"""
                static int count = {start};
                __attribute__((noinline)) static int next(void) {{ return count++; }}
                int {name}_one(void) {{ return next(); }}
                int {name}_two(void) {{ return next() + count; }}"""))
            objects.append(self.emit(source, MANY, name=f"{name}.o"))
        main = self.put("main.c", """int printf(const char *, ...);
            int a_one(), a_two(), b_one(), b_two();
            int main() { a_one(), b_one(); printf("%d %d", a_two(), b_two()); }""")
        self.assertEqual(self.link_and_run(main, *objects), "23 43")
        self.output("clang", "-shared", *objects, "-o", "both.so")

    def test_a_small_function_is_inlined_into_every_part(self):
        callers = "".join(f"int caller{i}(int x) {{ return open_one(x) + hidden_one(x + {i}); }}\n"
                          for i in range(8))
        source = self.import_source(self.put("small.c", """
            static const int table[] = {5, 6};
            int open_one(int x) { return x * table[1]; }
            static int hidden_one(int x) { return x ^ table[0]; }""" + callers))
        own = self.emit(source, MANY)
        self.assertNotRegex(self.output("llvm-objdump", "-dr", own), r"R_\w+\s+(open|hidden|table)")
        self.assertNotIn("hidden_one", self.output("llvm-nm", own))

    def test_one_part_is_what_llvm_gives_for_the_whole(self):
        source = self.import_source(PROGRAMS / "comdats.cpp")
        for level in "-O0", "-O1", "-O2", "-O3", "-Os", "-Oz":
            own, peer = (self.output("llvm-objdump", "-dr", name).split("\n", 2)[2] for name in (
                self.emit(source, level, "--object-parts=1"), self.emit_serially(source, level)))
            self.assertEqual(own, peer, level)

    def test_embedded_gpu_binaries_are_loaded_once_and_launched_from_any_function(self):
        launchers = "".join(f"""llvm.func @launch{i}() attributes {{no_inline}} {{
            %n = llvm.mlir.constant({i + 1} : i64) : i64
            gpu.launch_func @binary{i % 2}::@kernel
                blocks in (%n, %n, %n) threads in (%n, %n, %n) : i64
            llvm.return }}
            llvm.func @plain{i}() {{ llvm.call @launch{i}() : () -> () llvm.return }}
            """ for i in range(4))
        source = self.put("gpu.mlir", f"""module attributes {{gpu.container_module}} {{
            gpu.binary @binary0 [#gpu.object<#nvvm.target, "first blob">]
            gpu.binary @binary1 [#gpu.object<#nvvm.target, "second blob">]
            {launchers} }}""")
        runtime = self.put("runtime.c", """int printf(const char *, ...);
            char *mgpuModuleLoad(char *blob) { printf("load %.5s\\n", blob); return blob; }
            char *mgpuModuleGetFunction(char *blob) { return blob; }
            void mgpuLaunchKernel(char *blob, long n) { printf("launch %.5s %ld\\n", blob, n); }
            void mgpuModuleUnload() {} void mgpuStreamCreate() {} void mgpuStreamDestroy() {}
            void mgpuStreamSynchronize() {}
            void plain0(), plain3();
            int main() { plain3(), plain0(); }""")
        expected = self.link_and_run(self.emit_serially(source, "-O2"), runtime)
        self.assertIn("launch secon 4\nlaunch first 1\n", expected)
        self.assertEqual(self.link_and_run(self.emit(source, MANY), runtime), expected)


@unittest.skipUnless(shutil.which("braid-fir-opt") and shutil.which("flang"), "needs Flang")
class Fortran(Case):
    def lower(self, *flags):
        self.output("flang", "-fc1", "-emit-hlfir", "-O2", "-mmlir", "--mlir-print-debuginfo",
                    *flags, PROGRAMS / "threads.f90", "-o", "in.fir")
        return "in.fir"

    def test_openmp_links_with_flangs_own_objects_and_has_line_tables(self):
        own = self.emit(self.lower("-fopenmp"), "--flang-O2", "-gline-tables-only", MANY,
                        tool="braid-fir-opt")
        main = self.put("main.f90", """use tallies
            integer :: total
            call add_up(100, total); call count_once(50); call count_twice(10)
            print '(3(i0,1x))', total, shared, own
            end""")
        self.assertEqual(self.link_and_run(main, own, "-fopenmp", driver="flang").split(),
                         ["338350", "70", "51"])
        self.assertIn("threads.f90:35", self.output("llvm-symbolizer", "-e", "program",
                                                    "count_twice_"))

    def test_the_front_ends_target_is_kept(self):
        source = self.lower("-triple", "aarch64-unknown-linux-gnu")
        own = self.emit(source, "--flang-O2", MANY, tool="braid-fir-opt")
        self.assertIn("AArch64", self.output("llvm-readelf", "--file-header", own))
        self.assertIn("was made for 'aarch64", self.outcome(
            "braid-fir-opt", source, "--flang-O2", "--emit-object", "--mtriple=riscv64",
            "-o", own).stderr)
