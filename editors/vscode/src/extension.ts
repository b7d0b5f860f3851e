import { type ExtensionContext, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

export async function activate(context: ExtensionContext): Promise<void> {
  const command = workspace.getConfiguration("glslc-rs").get("path", "glslc-rs");
  const documentSelector = [
    { language: "glsl", scheme: "file" },
    { language: "glsl", scheme: "untitled" },
  ];
  const client = new LanguageClient("glslc-rs", { command, args: ["lsp"] }, { documentSelector });
  context.subscriptions.push(client);
  await client.start();
}
