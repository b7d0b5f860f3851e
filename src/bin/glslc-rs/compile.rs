//! The command without a subcommand, which compiles as glslc does.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use glslc_rs::project::FileIncludes;
use glslc_rs::{Level, Listing, ObjectFile, Pass, Report};

use crate::code_flags::CodeFlags;
use crate::depfile::DependencyFlags;
use crate::failure::{self, CommandResult, Failure};
use crate::inputs::{Shaders, SourceFlags};
use crate::object_flags::ObjectFlags;
use crate::output;
use crate::stage_flags::FileStages;

#[derive(Args)]
pub struct Compile {
    /// The shaders of one program; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Where to write; `-` is standard output [default: out.bin, or standard output for text]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Compile each file as a program of its own, to FILE.bin in the current directory
    #[arg(short = 'c')]
    separately: bool,
    /// Only preprocess
    #[arg(short = 'E', conflicts_with = "emit")]
    preprocess: bool,
    /// Write each file's assembly, to FILE.s in the current directory
    #[arg(short = 'S', conflicts_with = "emit")]
    assemble: bool,
    /// Print one level of the compilation
    #[arg(long, value_name = "LEVEL")]
    emit: Option<Product>,
    /// With --emit ssa, print it as it is after this pass
    #[arg(long, value_name = "PASS", requires = "emit", value_parser = create_pass_parser())]
    stop_after: Option<Pass>,
    #[command(flatten)]
    code: CodeFlags,
    #[command(flatten)]
    object: ObjectFlags,
    #[command(flatten)]
    dependencies: DependencyFlags,
    #[command(flatten)]
    source: SourceFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Product {
    #[value(skip)]
    Preprocessed,
    Ast,
    Hir,
    Ssa,
    Asm,
    #[value(skip)]
    Object,
}

fn create_pass_parser() -> impl TypedValueParser<Value = Pass> {
    let names = PossibleValuesParser::new(Pass::ALL.iter().map(|pass| pass.name()));
    names.try_map(|name| Pass::from_name(&name).ok_or("there is no such pass"))
}

impl Compile {
    pub fn run(mut self, stages: FileStages) -> CommandResult {
        self.source.stages = stages;
        self.source.messages.no_warnings |= self.dependencies.only;
        let product = match self.emit {
            _ if self.preprocess || self.dependencies.only => Product::Preprocessed,
            _ if self.assemble => Product::Asm,
            chosen => chosen.unwrap_or(Product::Object),
        };
        if self.stop_after.is_some() && product != Product::Ssa {
            return Err(Failure::usage("`--stop-after` needs `--emit ssa`"));
        }
        let links = !(self.separately
            || self.assemble
            || matches!(product, Product::Preprocessed | Product::Ast | Product::Hir));
        let programs: Vec<&[PathBuf]> = self.files.chunks(if links { self.files.len() } else { 1 }).collect();
        let outputs: Vec<PathBuf> = programs.iter().map(|files| self.output_of(&files[0], product)).collect();
        self.dependencies.check(programs.len())?;
        output::check_distinct(outputs.iter().map(PathBuf::as_path))?;
        let jobs = programs.into_iter().zip(&outputs).enumerate();
        failure::all(jobs.map(|(index, (files, output))| self.compile(files, index, product, output)))
    }

    fn output_of(&self, file: &Path, product: Product) -> PathBuf {
        self.output.clone().unwrap_or_else(|| match product {
            Product::Asm if self.assemble => named_after(file, "s"),
            Product::Object if self.separately => named_after(file, "bin"),
            Product::Object => "out.bin".into(),
            _ => "-".into(),
        })
    }

    fn compile(&self, files: &[PathBuf], first_index: usize, product: Product, path: &Path) -> CommandResult {
        let shaders = self.source.load(files, first_index)?;
        let includes = shaders.includes();
        let (mut bytes, header, warnings) =
            self.make(product, &shaders, &includes).map_err(|error| shaders.fail(error))?;
        shaders.show(warnings)?;
        let read = shaders.files_read(&includes);
        let inputs = [&read[..], &self.files].concat();
        let object = named_after(&files[0], "bin");
        if self.dependencies.only {
            return output::write(
                self.dependencies.file().unwrap_or(path),
                &self.dependencies.rule(&object, &read)?,
                &inputs,
            );
        }
        if product == Product::Preprocessed && output::has_source_name(path) {
            bytes.extend(output::GENERATED_MARKER.as_bytes());
        }
        let rule_path = self.dependencies.beside(path)?;
        let rule = rule_path.as_ref().map(|_| self.dependencies.rule(if path == "-" { &object } else { path }, &read));
        let rule = rule.transpose()?;
        let outputs = [
            rule_path.as_deref().zip(rule.as_deref()),
            self.object.header.as_deref().zip(header.as_deref().map(str::as_bytes)),
            Some((path, &bytes)),
        ];
        let outputs: Vec<(&Path, &[u8])> = outputs.into_iter().flatten().collect();
        output::check_distinct(outputs.iter().map(|(path, _)| *path))?;
        // None is replaced until all are written, and the output last, so a build never trusts a stale rule.
        let staged = outputs.iter().map(|(path, bytes)| output::stage(path, bytes, &inputs));
        staged.collect::<CommandResult<Vec<_>>>()?.into_iter().try_for_each(output::Staged::commit)
    }

    /// The product, the header that was asked for with it, and the warnings.
    fn make(
        &self,
        product: Product,
        shaders: &Shaders,
        includes: &FileIncludes<'_>,
    ) -> glslc_rs::Result<(Vec<u8>, Option<String>, Report)> {
        let (sources, options) = (shaders.sources(), self.object.apply_to(self.code.options(shaders))?);
        let Listing { text, warnings, .. } = match product {
            Product::Preprocessed => glslc_rs::preprocess(sources[0], &options.source, includes)?,
            Product::Ast => glslc_rs::syntax_tree(sources[0], &options.source, includes)?,
            Product::Hir => glslc_rs::hir_listing(sources[0], &options.source, includes)?,
            Product::Ssa => {
                glslc_rs::emit(self.stop_after.map_or(Level::Ssa, Level::SsaAfter), &sources, &options, includes)?
            }
            Product::Asm => glslc_rs::emit(Level::Assembly, &sources, &options, includes)?,
            Product::Object => {
                let object = ObjectFile::compile(&sources, &options, includes, &self.object.object_options())?;
                let warnings = object.warnings().clone();
                let header = self.object.header.as_ref().map(|_| object.c_header()).transpose()?;
                return Ok((object.into_bytes(), header, warnings));
            }
        };
        Ok((text.into_bytes(), None, warnings))
    }
}

/// `a.frag.bin`, in the current directory, for `shaders/a.frag`.
fn named_after(file: &Path, extension: &str) -> PathBuf {
    Path::new(file.file_name().filter(|name| *name != "-").unwrap_or("out".as_ref())).with_added_extension(extension)
}
