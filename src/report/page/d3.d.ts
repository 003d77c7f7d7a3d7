// The part of D3 that the page uses. Debian has no declarations for these modules.

declare namespace d3 {
    interface Selection {
        append(tag: string): Selection;
        attr(name: string, value: string | number | null): Selection;
        text(text: string): Selection;
        node(): SVGGraphicsElement;
        on(event: string, listener: () => void): Selection;
    }
    function create(tag: string): Selection;

    interface Scale<Range> {
        (value: number): Range;
        domain(): number[];
        domain(domain: number[]): Scale<Range>;
        range(range: Range[]): Scale<Range>;
        clamp(clamp: boolean): Scale<Range>;
        nice(count?: number): Scale<Range>;
        ticks(count?: number): number[];
    }
    function scaleLinear<Range = number>(): Scale<Range>;
    function scaleLog(): Scale<number>;

    function min(values: Iterable<number>): number | undefined;
    function max(values: Iterable<number>): number | undefined;
    function range(count: number): number[];
    function group<Item, Key>(items: Iterable<Item>, key: (item: Item) => Key): Map<Key, Item[]>;
    function format(specifier: string): (value: number) => string;
    function lab(colour: string): { l: number };
    function interpolateRgb(from: string, to: string): (share: number) => string;
    function interpolateRgbBasis(colours: string[]): (share: number) => string;

    interface Line {
        (points: number[][]): string;
        defined(test: (point: number[]) => boolean): Line;
    }
    function line(): Line;

    interface SymbolType {}
    interface Symbol {
        (): string;
        type(type: SymbolType): Symbol;
        size(area: number): Symbol;
    }
    function symbol(): Symbol;
    const symbolCircle: SymbolType, symbolSquare: SymbolType;
    const symbolTriangle: SymbolType, symbolCross: SymbolType;

    interface Node<Data> {
        data: Data;
        depth: number;
        parent: Node<Data> | null;
        children?: Node<Data>[];
        x0: number;
        x1: number;
        ancestors(): Node<Data>[];
        descendants(): Node<Data>[];
        sum(own: (data: Data) => number): Node<Data>;
    }
    function hierarchy<Data>(root: Data, children: (data: Data) => Data[]): Node<Data>;
    function partition(): <Data>(root: Node<Data>) => Node<Data>;
}
