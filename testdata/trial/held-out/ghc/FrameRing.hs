-- Healthy: a ring of pinned video frames, each replaced in turn.
import Data.IORef
import Foreign
import Work

main :: IO ()
main = do
  label "decoder"
  ring <- replicateM 200 (frame >>= newIORef)
  forM_ (zip [1 .. 1600] (cycle ring)) $ \(n, slot) -> request "frame" n (frame >>= writeIORef slot >> crunch 6)
  where
    frame = do
      pixels <- mallocForeignPtrBytes 300000 :: IO (ForeignPtr Word8)
      withForeignPtr pixels (\p -> fillBytes p 1 300000)
      pure pixels
