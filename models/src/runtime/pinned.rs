//! Microsoft's own wheels, with their checksums.

use super::wheel::{Package, Wheel};
use crate::{Error, RUNTIME_VERSION};

pub(super) const RUNTIME: Package = Package {
    name: "onnxruntime",
    title: "ONNX Runtime",
    version: RUNTIME_VERSION,
    folder: "onnxruntime/capi",
    licence: "onnxruntime/LICENSE",
    missing: |reason| Error::NoRuntime { reason },
    wheels: &[
        Wheel {
            os: "linux",
            arch: "x86_64",
            platform_tag: "manylinux_2_28_x86_64",
            sha256: "99e1074c4b2197accd5073052a465361be17b89c093b8ffb6e6bd8f986c52df8",
            library: "libonnxruntime.so.1.32.0",
            library_sha256: "6c1585d1bbf45b0712ea4a21b705c5fcb4ba04ff2e30f1fbf81a49faf658638f",
            beside: &[],
        },
        Wheel {
            os: "linux",
            arch: "aarch64",
            platform_tag: "manylinux_2_28_aarch64",
            sha256: "e36c187006e7a7c8b8d6d57f1a209dd63f52430dca6c282b177718ad6b841054",
            library: "libonnxruntime.so.1.32.0",
            library_sha256: "49852228a93995158b2a813d4df487d47a1b76b0eaa894507ef49e91b6d7954a",
            beside: &[],
        },
        Wheel {
            os: "macos",
            arch: "aarch64",
            platform_tag: "macosx_14_0_arm64",
            sha256: "d52510bbbcc880c13b826f7d75cdf33ac5cf0bb864d960000fc29ce73f0cb83e",
            library: "libonnxruntime.1.32.0.dylib",
            library_sha256: "fa585fabbea65b823b9a8f7e27d46aee3989d1be7e36b528203d3a1fd613aae7",
            beside: &[],
        },
        Wheel {
            os: "windows",
            arch: "x86_64",
            platform_tag: "win_amd64",
            sha256: "efe7456952c243a05a53d5b8732953625144642c2f3989094277f6217f0c0c40",
            library: "onnxruntime.dll",
            library_sha256: "443c0065fcdba17618ddef05050308f4b471893c5c7da0337d6957c9073ad8a7",
            beside: &[],
        },
        Wheel {
            os: "windows",
            arch: "aarch64",
            platform_tag: "win_arm64",
            sha256: "64d394c69d561af3efd4d4f49dcac8f11d0ce135a20701c16d53b74056cd4cf8",
            library: "onnxruntime.dll",
            library_sha256: "a5c1951a7d495fa0c22a0865fe36981fe67f9d5dc7ba3893c20fa7266dd1e994",
            beside: &[],
        },
    ],
};

pub(super) const WEBGPU_PLUGIN: Package = Package {
    name: "onnxruntime-ep-webgpu",
    title: "ONNX Runtime's WebGPU plug-in",
    version: "0.4.0",
    folder: "onnxruntime_ep_webgpu",
    licence: "onnxruntime_ep_webgpu-0.4.0.dist-info/licenses/LICENSE",
    missing: |reason| Error::NoWebGpuPlugin { reason },
    wheels: &[
        Wheel {
            os: "linux",
            arch: "x86_64",
            platform_tag: "manylinux_2_28_x86_64",
            sha256: "5d8c961eda91a88961cad1fb7621f389f006b18497d6ea9ecf96f729f066cbfb",
            library: "libonnxruntime_providers_webgpu.so",
            library_sha256: "9f76e3dc4459421958ad086a9da03bf7e5de9289e9a3a56e28bbb459773dec81",
            beside: &[],
        },
        Wheel {
            os: "linux",
            arch: "aarch64",
            platform_tag: "manylinux_2_28_aarch64",
            sha256: "17f660db53b1a509c63e721ac6784a2daa1c4e91a968523ee9986505ee5b0a55",
            library: "libonnxruntime_providers_webgpu.so",
            library_sha256: "720e1288e7e465f924db44b88a98a9d1c543eba3fbb2ff801cf2545f5e7f0279",
            beside: &[],
        },
        Wheel {
            os: "macos",
            arch: "aarch64",
            platform_tag: "macosx_14_0_arm64",
            sha256: "8d0a91d44b43d931c3068b9134aed9770f27803e353c2b58c93e1700bb68bcca",
            library: "libonnxruntime_providers_webgpu.dylib",
            library_sha256: "894aa43c308c97afe58f6485b8411962181a39b27170f5f210cc7503adb52850",
            beside: &[],
        },
        Wheel {
            os: "windows",
            arch: "x86_64",
            platform_tag: "win_amd64",
            sha256: "7db646669d1a2390551da675115ea125e68cb3d4d2c3a2d6e463372bf8d6ea87",
            library: "onnxruntime_providers_webgpu.dll",
            library_sha256: "85d7b2065b1968b846cd00d5d87d5286d3c44e8f6c557cd382d96300e524b6cb",
            beside: &["dxcompiler.dll", "dxil.dll"],
        },
        Wheel {
            os: "windows",
            arch: "aarch64",
            platform_tag: "win_arm64",
            sha256: "a9586f6744370776059edd794c11bca2f563258a5bd2707864aefff31d3af39f",
            library: "onnxruntime_providers_webgpu.dll",
            library_sha256: "e2a72894617c0519cae3080534ca1fc957c4ab607a993c05f326d83b322a581d",
            beside: &["dxcompiler.dll", "dxil.dll"],
        },
    ],
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::advice_for;

    #[test]
    fn the_fetched_release_is_advised_only_where_it_exists_and_with_its_least_system() {
        for wheel in RUNTIME.wheels {
            let least = match wheel.platform_tag.split('_').collect::<Vec<_>>()[..] {
                ["manylinux", major, minor, ..] => format!("needs glibc {major}.{minor} "),
                ["macosx", major, ..] => format!("needs macOS {major} "),
                _ => "needs Windows".to_owned(),
            };
            let advice = advice_for((wheel.os, wheel.arch));
            assert!(
                advice.contains(RUNTIME_VERSION) && advice.contains(&least),
                "{advice}"
            );
        }
        for (system, remedy) in [
            (("musl", "x86_64"), "glibc 2.28"),
            (("macos", "x86_64"), "1.23.2"),
            (("macos", "x86_64"), "macOS 13.4 "),
            (("linux", "riscv64"), "from source"),
        ] {
            let advice = advice_for(system);
            assert!(
                !advice.contains(RUNTIME_VERSION) && advice.contains(remedy),
                "{advice}"
            );
        }
    }
}
