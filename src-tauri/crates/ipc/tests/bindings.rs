//! Keeps the window's TypeScript types equal to the model.
//! `UPDATE_GENERATED=1 cargo test` rewrites them.

use std::{collections::BTreeMap, env, fs, path::Path};

use taffrail_ipc::{Call, CallVisitor};
use ts_rs::{Config, TS, TypeVisitor};

struct Bindings {
    config: Config,
    types: BTreeMap<String, String>,
    calls: Vec<String>,
}

impl TypeVisitor for Bindings {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_none() {
            return;
        }
        let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        if self.types.insert(T::ident(&self.config), declaration).is_none() {
            T::visit_dependencies(self);
        }
    }
}

impl CallVisitor for Bindings {
    fn call<C: Call<Reply: TS + 'static> + TS + 'static>(&mut self) {
        self.visit::<C>();
        self.visit::<C::Reply>();
        let (params, reply) = (C::name(&self.config), C::Reply::name(&self.config));
        self.calls.push(format!("  \"{}\": {{ params: {params}; reply: {reply} }};\n", C::METHOD));
    }
}

#[test]
fn typescript_bindings_match_the_model() {
    let mut bindings =
        Bindings { config: Config::new().with_large_int("number"), types: BTreeMap::new(), calls: vec![] };
    taffrail_ipc::visit_calls(&mut bindings);
    bindings.visit::<taffrail_model::Update>();
    let generated = format!(
        "// Generated from src-tauri/crates/model by `cargo xtask generate`.\n\n{}\nexport interface Calls {{\n{}}}\n",
        bindings.types.into_values().collect::<Vec<_>>().join("\n"),
        bindings.calls.concat(),
    );
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../frontend/src/bindings.ts");
    if env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let committed = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(committed == generated, "frontend/src/bindings.ts is out of date: run `cargo xtask generate`");
}
