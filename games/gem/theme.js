// A kind is an outline in a 16x16 box, details painted inside it, and the colour of its sparks.
const LIGHT = "#ffffff70";
const SHADE = "#00000030";

export const THEME = {
  title: "Gem Vault",
  pieces: "gems",
  praise: "The vault is yours.",
  shell: { face: "#241C52", edge: "#130E30" },
  kinds: [
    { token: "ruby", color: "#ff4d6a", spark: "#FFB3C0", outline: "M4 1h8l4 5-8 10L0 6z",
      details: [["M4 1h8l-1 5H5z", LIGHT], ["M11 6h5L8 16z", SHADE]] },
    { token: "emerald", color: "#2fd97f", spark: "#8DF5BE", outline: "M5 0h6l3 3v10l-3 3H5l-3-3V3z",
      details: [["M5 0h6l-1 4H6v8l-4 1V3z", LIGHT], ["M14 3v13H5l1-4h4V4z", SHADE]] },
    { token: "sapphire", color: "#4596ff", spark: "#A8D0FF", outline: "M8 0l8 8-8 8-8-8z",
      details: [["M8 0v4L4 8H0z", LIGHT], ["M16 8l-8 8v-4l4-4z", SHADE]] },
    { token: "topaz", color: "#ffc531", spark: "#FFE38F", outline: "M7 0h2l7 13-1 2H1l-1-2z",
      details: [["M8 0v6l-4 6-4 3V0z", LIGHT], ["M4 12h8l4 3H0z", SHADE]] },
    { token: "amethyst", color: "#c46bff", spark: "#E3B8FF", outline: "M4 1h8l4 7-4 7H4L0 8z",
      details: [["M4 1h8l-2 4H6L4 8H0z", LIGHT], ["M16 8l-4 7H4l2-4h4l2-3z", SHADE]] },
    { token: "pearl", color: "#cfe3ea", spark: "#F0FBFF", outline: "M1 8a7 7 0 1 0 14 0A7 7 0 1 0 1 8z",
      details: [["M3 5a2 2 0 1 0 5 0 2 2 0 1 0-5 0z", "#fff"], ["M1 10q9 5 13-6l2 12H0z", SHADE]] },
  ],
};
