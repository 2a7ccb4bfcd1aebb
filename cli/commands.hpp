#pragma once

#include "cli/context.hpp"

namespace tfprov::cli {

// Those that start from a manifest.
void plan_command(const Context& context);
void apply_command(const ChangingContext& context);
void lock_command(const ChangingContext& context);

void add_command(const ChangingContext& context);
void drop_command(const ChangingContext& context);

// Those that send a stack out.
void pack_command(const ChangingContext& context);
void image_command(const ChangingContext& context);

// Those that read and write other tools' files.
void init_command(const ChangingContext& context);
void export_command(const Context& context);
void generate_command(const Context& context);

// Those that explain.
void why_command(const Context& context);
void search_command(const Context& context);
void doctor_command(const Context& context);

// Those that start from an applied stack.
void run_command(const ChangingContext& context);
void env_command(const Context& context);
void verify_command(const ChangingContext& context);
void status_command(const Context& context);
void list_command(const Context& context);
void history_command(const Context& context);
void rollback_command(const ChangingContext& context);
void remove_command(const ChangingContext& context);
void gc_command(const ChangingContext& context);
void gc_dry_run_command(const Context& context);

}  // namespace tfprov::cli
