// The first extension is the one that Download uses.
export const languages = {
  javascript: { title: "JavaScript", extensions: ["js", "jsx", "mjs", "cjs"] },
  typescript: { title: "TypeScript", extensions: ["ts", "mts", "cts"] },
  tsx: { title: "TSX", extensions: ["tsx"] },
  vue: { title: "Vue", extensions: ["vue"] },
  svelte: { title: "Svelte", extensions: ["svelte"] },
  html: { title: "HTML", extensions: ["html", "htm"] },
  java: { title: "Java", extensions: ["java"] },
};

export function languageOfFile(name) {
  const extension = name.split(".").pop().toLowerCase();
  return Object.keys(languages).find((language) => languages[language].extensions.includes(extension));
}
