-- For Neovim 0.11 or later: copy this file to ~/.config/nvim/lsp/ and call vim.lsp.enable("glslc_rs").

---@type vim.lsp.Config
return {
  cmd = { "glslc-rs", "lsp" },
  filetypes = { "glsl" },
  root_markers = { "glslc-rs.toml", ".git" },
}
