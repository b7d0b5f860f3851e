use super::{Extension, ExtensionSet, NEVER, Profile, Version};

const VULKAN_DESCRIPTION: &str = "Vulkan GLSL (`--target-env=vulkan`)";

/// The language that one file is written in. `#extension` lines apply to the whole file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    pub version: Version,
    /// Enabled, required or `warn`, with those that they imply.
    pub extensions: ExtensionSet,
    /// Those with the behaviour `warn`.
    pub warned_extensions: ExtensionSet,
    /// Those that `#extension` asked for, but that this version or API does not offer.
    pub rejected_extensions: ExtensionSet,
    pub vulkan: bool,
    /// In Vulkan GLSL, inputs and outputs without a `location` are assigned one, as in OpenGL.
    pub auto_map_locations: bool,
    /// Accept, with a warning, what shipped shaders rely on against the specification.
    pub lenient: bool,
    /// The `shared` and `packed` layouts of a storage block are `std140`, not `std430`.
    pub std140_buffers: bool,
}

impl Dialect {
    #[inline]
    pub fn has(&self, extension: Extension) -> bool {
        self.extensions.contains(extension)
    }

    #[inline]
    pub fn meets(&self, requirement: Requirement) -> bool {
        self.version.at_least(requirement.desktop, requirement.es)
            || (requirement.vulkan && self.vulkan)
            || requirement.extensions.iter().any(|&extension| self.has(extension))
    }

    /// Whether `#extension` can enable it, and its macro is defined.
    pub fn offers(&self, extension: Extension) -> bool {
        extension.exists_in(self.version) && (self.vulkan || !extension.needs_vulkan())
    }

    /// Whether the fixed-function names and other removed features exist.
    pub fn is_compatibility(&self) -> bool {
        self.version.profile == Profile::Compatibility || self.has(Extension::ARB_compatibility)
    }

    /// What would meet `requirement` from here, to follow "needs": "GLSL 4.00 or `#extension GL_x : enable`".
    pub fn describe(&self, requirement: Requirement) -> String {
        let es = (requirement.es != NEVER).then(|| Version::es(requirement.es).to_string());
        let desktop = (requirement.desktop != NEVER).then(|| Version::desktop(requirement.desktop).to_string());
        let (own, other) = if self.version.is_es() { (es, desktop) } else { (desktop, es) };
        let offered = requirement.extensions.iter().filter(|&&extension| self.offers(extension));
        let rejected = requirement.extensions.iter().filter(|&&extension| self.rejected_extensions.contains(extension));
        let available = rejected.chain(offered).find_map(|&extension| self.describe_extension(extension));
        let vulkan = requirement.vulkan.then(|| VULKAN_DESCRIPTION.to_owned());
        let mut ways: Vec<String> = [own, available, vulkan].into_iter().flatten().collect();
        ways.dedup();
        if ways.is_empty() {
            let extension = requirement.extensions.iter().find_map(|&extension| self.describe_extension(extension));
            let other_family = if self.version.is_es() { "desktop GLSL" } else { "GLSL ES" };
            return other.or(extension).unwrap_or_else(|| other_family.to_owned());
        }
        ways.join(" or ")
    }

    /// What the file still lacks for `extension`, unless no version of this family offers it.
    fn describe_extension(&self, extension: Extension) -> Option<String> {
        let same_family = Version::list_all().filter(|version| version.is_es() == self.version.is_es());
        let mut later = same_family.filter(|version| version.number >= self.version.number);
        let version = later.find(|&version| extension.exists_in(version))?;
        let mut missing = Vec::new();
        if version.number > self.version.number {
            missing.push(version.to_string());
        }
        if extension.needs_vulkan() && !self.vulkan {
            missing.push(VULKAN_DESCRIPTION.to_owned());
        }
        if !self.rejected_extensions.contains(extension) || missing.is_empty() {
            missing.push(format!("`#extension {} : enable`", extension.name()));
        }
        Some(missing.join(" with "))
    }
}

/// What a feature needs: a version of either family, or Vulkan, or any one of some extensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Requirement {
    pub desktop: u16,
    pub es: u16,
    pub vulkan: bool,
    pub extensions: &'static [Extension],
}

impl Requirement {
    pub const ALWAYS: Self = Self::since(110, 100);
    pub const VULKAN: Self = Self { vulkan: true, ..Self::since(NEVER, NEVER) };

    pub const fn since(desktop: u16, es: u16) -> Self {
        Self { desktop, es, vulkan: false, extensions: &[] }
    }

    pub const fn any_of(extensions: &'static [Extension]) -> Self {
        Self::since(NEVER, NEVER).or(extensions)
    }

    pub const fn or(self, extensions: &'static [Extension]) -> Self {
        Self { extensions, ..self }
    }
}
