//! Invented names for stations and lines. Each is two parts, so none contains another.

use crate::text::Lang;

const ZH_STATIONS: [&str; 2] = [
    "城 望 云 青 龙 金 石 白 临 长 永 新 清 双 凤 丹 梅 竹 松 柳 桃 荷 枫 兰 鹤 鹿 虎 马 玉 银 铜 红 紫 翠 宁 泰 兴 福 康 瑞",
    "东 江 湖 山 桥 溪 湾 岭 塘 浦 川 泉 坪 岗 洲 港 林 园 亭 庄 陵 源 阳 郊 丘 坡 峰 谷 滩",
];
const ZH_LINES: [&str; 2] = [
    "滨 锦 朝 迎 文 学 工 商 农 科 建 解 民 友 光 曙 春 秋 晨 星 华 荣 富 昌 盛 嘉 德 仁 义 礼 智 信 广 宏 远 天 海 波 涛 沙 花 杏 槐 桂 杨 榆 樟 茶 莲 菊 纺 钢 化 药 纸 陶 粮 果 牧 渔 航 轻 创 惠",
    "河 绣 晖 宾 苑 府 业 贸 丰 技 设 放 生 谊 明 城 风 实 曦 辰 茂 欣 强 隆 达 和 胜 爱 乐 贤 慧 诚 场 图 景 虹 润 澜 声 埠 圃 村 荫 香 寨 屯 树 店 池 径 织 铁 营 田 坊 瓷 仓 岸 野 家 桐 巷 新 里",
];
const EN_STATIONS: [&str; 2] = [
    "East West North South Ash Oak Elm Black White Red Stone Mill King Queen Long High Broad Clay Fair Green Hart Hazel Iron Lang Mar Nether Pen Ray Sand Thorn Wex Win Wood Brad Carl Dun Glen Holm Kirk Lyn",
    "gate ford field bury ham wick ley dale bridge worth mouth stead combe hurst mere port ridge shaw thorpe well by croft den holt minster moor stow ton wold",
];
const EN_LINES: [&str; 2] = [
    "River Abbey Acorn Alder Apple Aspen Barley Beech Birch Bishop Bramble Brook Canal Castle Cedar Chapel Cherry Church Clover Copper Crown Daisy Dock Eagle Falcon Fern Ferry Forest Fox Garden Harbour Hawk Heath Heron Holly Ivy Lake Larch Laurel Linden Manor Maple Market Meadow Orchard Otter Pine Poplar Priory Quarry Raven Rose Rowan School Silver Spruce Swan Temple Tower Vale Walnut Willow Wren Yew",
    "side bank wood hill lane view park grove croft field way court green fold mead wharf row end lea cross gate hall walk ford dale moor hurst wick ley holme ridge stead combe mere shaw thorpe well bury ham worth bridge mouth port den holt stow ton wold haven glen cliff crest shore point town land yard head marsh burn fell garth nook rise",
];

/// Names in an order that the seed fixes. They repeat only when all have been used.
pub struct Places {
    parts: [Vec<&'static str>; 2],
    offset: usize,
}

impl Places {
    pub fn stations(lang: Lang, seed: u64) -> Self {
        Self::new(lang.pick(ZH_STATIONS, EN_STATIONS), seed)
    }

    pub fn lines(lang: Lang, seed: u64) -> Self {
        Self::new(lang.pick(ZH_LINES, EN_LINES), seed)
    }

    fn new(parts: [&'static str; 2], seed: u64) -> Self {
        let parts = parts.map(|list| list.split(' ').collect());
        Self { parts, offset: seed.wrapping_sub(1) as u16 as usize * 101 }
    }

    pub fn write(&self, index: usize, out: &mut String) {
        let [first, second] = &self.parts;
        let index = index + self.offset;
        let (round, turn) = (index / first.len(), index % first.len());
        out.push_str(first[turn]);
        out.push_str(second[(turn + round) % second.len()]);
    }
}
